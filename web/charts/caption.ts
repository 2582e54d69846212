// A chart's title and its key, which also gives the values under the pointer.

import { colourOf, element } from "./axes";

export class Caption {
  readonly title: HTMLElement;
  private readonly keys: { button: HTMLButtonElement; value: HTMLOutputElement }[];

  constructor(figure: HTMLElement, title: string, names: string[], toggle: (key: number) => void) {
    const caption = element("figcaption", figure);
    this.title = element("b", caption, "", title);
    this.keys = names.map((name, key) => {
      const button = element("button", caption, "key", name);
      button.style.setProperty("--colour", colourOf(key));
      button.onclick = () => toggle(key);
      return { button, value: Object.assign(element("output", button), { ariaLive: "off" }) };
    });
  }

  dim(key: number, hidden: boolean) {
    this.keys[key]?.button.classList.toggle("off", hidden);
  }

  showValues(values: (key: number) => number[]) {
    this.keys.forEach(({ value }, key) => {
      const text = values(key).map((each) => Number(each.toPrecision(4)));
      value.textContent = text.join(" / ");
    });
  }
}
