// Sends a run compressed, since turn records are large and a request is small.
const ROOM_FOR_HEADERS = 4096;
const form = document.querySelector("#open-run");
const input = form.elements.file;

input.addEventListener("change", async () => {
  const [file] = input.files;
  if (!file) return;
  const packed = await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  const fits = packed.size + ROOM_FOR_HEADERS <= Number(form.dataset.largest);
  document.querySelector("#too-large").hidden = fits;
  if (!fits) return form.reset();
  const chosen = new DataTransfer();
  chosen.items.add(new File([packed], `${file.name}.gz`));
  input.files = chosen.files;
  form.submit();
});
