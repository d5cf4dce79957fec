const form = document.querySelector("form");
const problem = form.querySelector(".problem");

if (location.search) problem.textContent = "That link's token is not this appliance's; it may have been changed since.";
history.replaceState(null, "", `/${location.hash}`);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = form.elements.token.value.trim();
  const token = (URL.canParse(typed) && new URL(typed).searchParams.get("token")) || typed;
  problem.textContent = "";
  try {
    const response = await fetch("/api/login", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ token }),
      signal: AbortSignal.timeout(5000),
    });
    if (response.ok) location.reload();
    else problem.textContent = await response.text();
  } catch {
    problem.textContent = "The appliance does not answer; check that it is running.";
  }
});
