// The page works without this. It spares a long upload that would be refused, and moves the bar.
const upload = document.querySelector("form[data-megabytes]");
upload?.addEventListener("submit", (event) => {
  const files = [...upload.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const limit = Number(upload.dataset.megabytes);
  if (files.reduce((sum, file) => sum + file.size, 0) <= limit * 1e6) {
    const button = upload.querySelector("button"), textContent = button.textContent;
    Object.assign(button, { disabled: true, textContent: "Reading…" });
    onpageshow = () => Object.assign(button, { disabled: false, textContent });
    return;
  }
  event.preventDefault();
  upload.querySelector(".error").textContent =
    `The upload is over the limit of ${limit.toLocaleString("en")} MB.`;
});

for (const zone of document.querySelectorAll(".drop")) {
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = (event) => {
    event.preventDefault();
    const { files } = event.dataTransfer;
    upload.querySelector(".error").textContent = files.length > 1 ? "Drop one file on each box." : "";
    if (files.length === 1) zone.querySelector("input").files = files;
  };
}

// Once the visitor cancels, the job's page must not be loaded again.
let leaving = false;
addEventListener("submit", () => (leaving = true));
addEventListener("pageshow", () => (leaving = false));

async function follow(bar) {
  const stage = document.getElementById("stage");
  let text = "fewdims does not answer. Is it still running?";
  try {
    const answer = await fetch(bar.dataset.status);
    const status = await answer.json();
    if (leaving) return;
    if (!answer.ok || status.ended) return location.reload();
    text = status.text;
    if (status.share) bar.value = status.share;
    else bar.removeAttribute("value");
  } catch {}
  if (stage.textContent !== text) stage.textContent = text;
  setTimeout(follow, performance.now() < 3000 ? 50 : 300, bar);
}

document.querySelectorAll("progress[data-status]").forEach(follow);
