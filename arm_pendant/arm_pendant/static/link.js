// The socket to the server: requests with their answers, and news by topic.

const listeners = {}, waiting = new Map();
const BEAT = 50, SILENT = 8; // ms, and beats. Counted, as it may be this page that stood still.
let socket, count = 0, quiet = 0, broken = false;

// The last news of each topic.
export const now = {};

export function on(topic, listener) {
  (listeners[topic] ??= []).push(listener);
}

export function tell(topic, value) {
  now[topic] = value;
  listeners[topic]?.forEach((listener) => listener(value));
}

// Fails with the server's words.
export function ask(name, args = {}) {
  if (broken || socket?.readyState !== WebSocket.OPEN) return Promise.reject(new Error("there is no connection"));
  socket.send(JSON.stringify([++count, name, args, now.time]));
  return new Promise((resolve, reject) => waiting.set(count, { resolve, reject }));
}

// Shows a refusal, and then gives undefined.
export function order(name, args) {
  return ask(name, args).catch((error) => tell("notice", { text: error.message, bad: true }));
}

export function connect() {
  socket = new WebSocket(`ws://${location.host}/socket`);
  let listening;
  socket.onopen = () => {
    if (broken) tell("reconnected");
    else listening = setInterval(() => ++quiet === SILENT && tell("lost", true), BEAT);
  };
  socket.onmessage = ({ data }) => {
    if (broken) return;
    quiet = 0;
    if (now.lost) tell("lost", false);
    const { time, news, number, result, error } = JSON.parse(data);
    now.time = time;
    if (news) return Object.entries(news).forEach((entry) => tell(...entry));
    const { resolve, reject } = waiting.get(number);
    waiting.delete(number);
    if (error) reject(new Error(error));
    else resolve(result);
  };
  socket.onclose = () => {
    broken = true;
    clearInterval(listening);
    tell("control", false);
    tell("lost", true);
    waiting.forEach(({ reject }) => reject(new Error("there is no connection")));
    waiting.clear();
    setTimeout(connect, 1000);
  };
}
