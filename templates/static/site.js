// Every page of the service works without this. It adds copy buttons, and a mirror's form.
const root = new URL("..", document.currentScript.src).href;

for (const block of document.querySelectorAll("[data-copy]")) {
  block.textContent = block.textContent.replaceAll("SITE-ADDRESS/", root);
  if (!navigator.clipboard) continue;
  const button = Object.assign(document.createElement("button"), {
    type: "button", className: "copy", textContent: "Copy",
  });
  button.onclick = async () => {
    await navigator.clipboard.writeText(block.textContent.trim());
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  block.after(button);
}

// A mirror has no server to apply the rule, so it looks up the answers that were exported.
async function answer(form, query) {
  const typed = (name) => (query.get(name) ?? "").trim();
  const domain = typed("domain").toLowerCase().replace(/[\s_-]+/g, "-"), k = typed("k");
  const samples = typed("samples").replace(/^\d{1,3}([,\s'’]\d{3})+$/, (all) => all.replace(/\D/g, ""));
  const answers = (await (await fetch(root + "answers.json")).json()).filter(
    (a) => a.domain === domain && a.method === (typed("method").toLowerCase() || a.method)
      && a.release === (typed("release") || a.release));
  const model = answers.find((a) => a.method === "pca") ?? answers[0];
  const found = answers.findLast((a) => a.release === model.release && a.method === model.method
    && (k || (a.method === "named" && !samples) ? !a.from_samples && String(a.k) === (k || String(a.k))
          : a.from_samples && /^[0-9]+$/.test(samples) && a.from_samples <= Number(samples)));
  if (found) return location.replace(root + found.page + (samples && `?samples=${samples}`));
  for (const [name, value] of new Map([...query, ["domain", domain]])) {
    if (!form.elements[name]) form.append(Object.assign(document.createElement("input"), { type: "hidden", name }));
    form.elements[name].value = value;
  }
  form.querySelector(".error").textContent = !model
    ? "There is no such model. Choose a domain and a method from the lists."
    : "Give a whole number of 1 or more labelled people, or a k that the model card lists.";
}

const mirrored = document.querySelector("form[data-mirror]");
const query = new URLSearchParams(location.search);
if (mirrored && query.has("domain")) answer(mirrored, query);
else if (mirrored) {
  // A page stands for a whole row of the table, so the visitor's own number travels with the links.
  const samples = (mirrored.elements.samples.value = query.get("samples") ?? mirrored.elements.samples.value);
  for (const link of document.querySelectorAll("p a[href*='results/']")) link.search = samples && `samples=${samples}`;
}
