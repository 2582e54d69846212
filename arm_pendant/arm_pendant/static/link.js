// The socket to the server: requests with their answers, and news by topic.

const listeners = {}, waiting = new Map();
let socket, count = 0;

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
  if (socket?.readyState !== WebSocket.OPEN) return Promise.reject(new Error("there is no connection"));
  socket.send(JSON.stringify([++count, name, args]));
  return new Promise((resolve, reject) => waiting.set(count, { resolve, reject }));
}

// Shows a refusal, and then gives undefined.
export function order(name, args) {
  return ask(name, args).catch((error) => tell("notice", { text: error.message, bad: true }));
}

export function connect() {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.onopen = () => {
    if (now.trouble) location.reload(); // it may be another arm by now
  };
  socket.onmessage = ({ data }) => {
    const { news, number, result, error } = JSON.parse(data);
    if (news) return Object.entries(news).forEach((entry) => tell(...entry));
    const { resolve, reject } = waiting.get(number);
    waiting.delete(number);
    if (error) reject(new Error(error));
    else resolve(result);
  };
  socket.onclose = () => {
    tell("control", false);
    tell("trouble", "the pendant's server does not answer");
    setTimeout(connect, 1000);
  };
}
