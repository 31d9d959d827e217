// The server is only ever sent a policy's text: these controls fill the text areas, and save them.
for (const panel of document.querySelectorAll(".policy")) {
  const [text, choice, file, save] = ["textarea", "select", "input", "button"].map((name) => panel.querySelector(name));

  choice.addEventListener("change", () => (text.value = choice.value));
  text.addEventListener("input", () => (choice.value = ""));
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) text.form.requestSubmit();
  });
  file.addEventListener("change", async () => {
    text.value = await file.files[0].text();
    choice.value = file.value = "";
  });
  save.addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([text.value], { type: "application/yaml" }));
    Object.assign(document.createElement("a"), { href, download: "policy.yaml" }).click();
    URL.revokeObjectURL(href);
  });
}

// A new filter compares again, so that edits are not lost.
document.querySelector(".filters").addEventListener("submit", (event) => {
  event.preventDefault();
  compareUnder(new URLSearchParams(new FormData(event.target)));
});
document.querySelector(".filters a")?.addEventListener("click", (event) => {
  event.preventDefault();
  compareUnder("");
});

function compareUnder(filter) {
  const form = document.querySelector("#policies");
  form.action = `?${filter}`;
  form.requestSubmit();
}
