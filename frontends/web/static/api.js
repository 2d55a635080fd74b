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

// A browser has only six connections to a server. Slow jobs of one sort take turns, which leaves some for actions.
const lanes = {};
export const inTurn = (lane, job) => (...given) => (lanes[lane] = Promise.allSettled([lanes[lane]]).then(() => job(...given)));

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

// Keeps telling `check` the file's version, and whether a rule file that it uses may have changed. Gives a way to stop.
export function follow(describe, check) {
  let seen;
  const look = latest(async () => {
    const { stamp } = await ask("stamp", describe()).catch(() => ({ stamp: "gone/" }));
    const [version, others] = stamp.split("/");
    await check(version, others !== seen);
    seen = others;
  });
  const timer = setInterval(look, 600);
  return () => clearInterval(timer);
}
