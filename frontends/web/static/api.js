// Talks to the server.

async function post(path, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error('Retinue is not answering. Is "retinue serve" still running?');
  });
  if (response.ok) return response;
  const { errors } = await response.json();
  const message = errors.map((each) => `${each.message} ${each.hint ?? ""}`.trim()).join("\n");
  throw Object.assign(new Error(message), { status: response.status, errors });
}

export const ask = async (path, body = {}) => (await post(path, body)).json();

export async function download(path, body, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await post(path, body)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// Runs one job at a time. If it is asked for again meanwhile, it runs once more, and `isStale` tells the first.
export function latest(job) {
  let running = false;
  let again = false;
  return async function run() {
    if (running) {
      again = true;
      return;
    }
    running = true;
    do {
      again = false;
      await job(() => again).catch(() => {});
    } while (again);
    running = false;
  };
}

// Calls `changed` whenever the file, or a rule file that it uses, is changed by anything. Gives a way to stop.
export function follow(describe, changed) {
  let seen;
  const look = latest(async () => {
    const { stamp } = await ask("stamp", describe());
    if (stamp !== seen) await changed(stamp.split("/")[0], seen !== undefined && stamp.split("/")[1] !== seen.split("/")[1]);
    seen = stamp;
  });
  const timer = setInterval(look, 600);
  return () => clearInterval(timer);
}
