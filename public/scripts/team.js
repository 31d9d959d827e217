// Chainlit's sign-in page picks its message by the response's reason phrase, which HTTP/2 leaves out.
// This gives it the status instead. The messages are in wording.json.

const send = window.fetch;
window.fetch = async (...request) => {
  const response = await send(...request);
  if (response.url === `${location.origin}/login`) {
    Object.defineProperty(response, "statusText", { value: String(response.status) });
  }
  return response;
};
