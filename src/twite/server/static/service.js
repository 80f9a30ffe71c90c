// Calls to the service, and how their failures are shown.

const problem = document.getElementById("problem");
const tokenForm = document.getElementById("token-form");

tokenForm.addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", document.getElementById("token").value.trim());
  location.reload();
});

export async function call(method, path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  tokenForm.hidden = response.status !== 401;
  const reply = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

export function describe(entity) {
  const query = new URLSearchParams({ qid: entity.qid ?? "", title: entity.title ?? "" });
  return call("GET", `entity?${query}`).then((found) => found.description ?? "", () => "");
}

export function showProblem(error) {
  problem.textContent = error?.message ?? "";
  problem.hidden = !error;
}
