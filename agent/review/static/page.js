// Runs before the page is drawn, so that it takes the theme chosen in the chat without a flash.
const theme = localStorage.getItem("vite-ui-theme");
if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
