// The Curves tab's state. It is this page's own: another's choice changes nothing here.

import { signal } from "@preact/signals";

export const duration = signal(10);
export const comparing = signal(false);
export const stepSize = signal(1);
