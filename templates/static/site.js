// Every page of the service works without this. It adds copy buttons, and a mirror's form.
const root = new URL("..", document.currentScript.src).href;

for (const block of document.querySelectorAll("[data-copy]")) {
  block.textContent = block.textContent.replaceAll("https://this-site.invalid/", root);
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
  const domain = (query.get("domain") ?? "").trim().toLowerCase().replace(/[\s_-]+/g, "-");
  const [samples, k] = ["samples", "k"].map((name) => (query.get(name) ?? "").trim());
  const answers = (await (await fetch(root + "answers.json")).json()).filter(
    (a) => a.domain === domain && a.method === (query.get("method") || a.method)
      && a.release === (query.get("release") || a.release));
  const model = answers.find((a) => a.method === "pca") ?? answers[0];
  const found = answers.findLast((a) => a.release === model.release && a.method === model.method
    && (k ? !a.from_samples && String(a.k) === k
          : a.from_samples && /^[0-9]+$/.test(samples) && a.from_samples <= Number(samples)));
  if (found) return location.replace(root + found.page);
  form.elements.domain.value = domain;
  form.elements.samples.value = samples;
  form.querySelector(".error").textContent = !model
    ? "There is no such model. Choose a domain from the list."
    : "Give a whole number of 1 or more people, or a k that the model card lists.";
}

const mirrored = document.querySelector("form[data-mirror]");
const query = new URLSearchParams(location.search);
if (mirrored && query.has("domain")) answer(mirrored, query);
