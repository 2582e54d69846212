// The socket to the server: requests with their answers, and news for the boards.

import { batch, signal } from "@preact/signals";
import { control, notice, topics } from "./boards";

// Silence is counted in beats, as it may be this page that stood still.
const BEAT = 100; // ms
const SILENT = 4;
const RECEIPTS = 0.25; // s between two words of how far the news has been read

interface Message {
  time: number;
  news: Record<string, unknown>;
  number?: number;
  result?: unknown;
  error?: string;
}

const waiting = new Map<number, (answer: Partial<Message>) => void>();
let socket: WebSocket | undefined;
let [count, heard, broken] = [0, 0, false];

export const lost = signal(false);

/** The last time on the server's clock that this page has heard of. */
export const clock = () => heard;

/** Fails with the server's words. A motion is refused if a stop has come since `seen`. */
export function ask<Result = null>(name: string, args: object = {}, seen = heard): Promise<Result> {
  return new Promise((resolve, reject) => {
    if (broken || socket?.readyState !== WebSocket.OPEN) throw new Error("there is no connection");
    socket.send(JSON.stringify([++count, name, args, seen]));
    waiting.set(count, ({ result, error }) =>
      error ? reject(new Error(error)) : resolve(result as Result),
    );
  });
}

export const reason = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function complain(error: unknown) {
  notice.value = { text: reason(error), tone: "bad" };
}

export function connect(onReturn: () => void) {
  const wire = new WebSocket(`ws://${location.host}/socket`);
  let [quiet, receipted, listening] = [0, 0, 0];
  socket = wire;
  wire.onopen = () => {
    if (broken) return onReturn();
    listening = setInterval(() => {
      if (++quiet === SILENT && heard) lost.value = true;
    }, BEAT);
  };
  wire.onmessage = ({ data }) => {
    if (broken) return;
    const message: Message = JSON.parse(data);
    [quiet, heard] = [0, message.time];
    if (heard > receipted + RECEIPTS) {
      receipted = heard;
      wire.send(heard.toFixed(3));
    }
    batch(() => {
      lost.value = false;
      for (const [topic, value] of Object.entries(message.news)) topics[topic].value = value;
    });
    if (message.number === undefined) return;
    waiting.get(message.number)?.(message);
    waiting.delete(message.number);
  };
  wire.onclose = () => {
    broken = true;
    clearInterval(listening);
    batch(() => {
      control.value = null;
      lost.value = true;
    });
    for (const answer of waiting.values()) answer({ error: "there is no connection" });
    waiting.clear();
    setTimeout(connect, 1000, onReturn);
  };
}
