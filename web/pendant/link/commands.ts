import { ask, clock } from "./socket";

/**
 * Commands on a document go one at a time, each with the revision that those before it have left.
 * If one is refused, so are those behind it: they were meant for a text that has not come about.
 */
export function commandsOn(revision: () => string) {
  let queue: Promise<unknown> = Promise.resolve();

  function send<Result = null>(
    name: string,
    args: () => object = () => ({}),
    then?: (result: Result) => void,
  ): Promise<Result> {
    const seen = clock();
    const turn = queue.then(async () => {
      const result = await ask<Result>(name, { revision: revision(), ...args() }, seen);
      then?.(result);
      return result;
    });
    queue = turn;
    turn.catch(() => {
      if (queue === turn) queue = Promise.resolve();
    });
    return turn;
  }

  /** `settled` is done once the document's board shows all that has been asked for. */
  return { send, settled: () => queue };
}
