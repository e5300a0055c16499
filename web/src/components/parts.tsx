// Small pieces that several views share.
import type { Colour } from "../api/types";

const share = (fraction: number) => `${100 * Math.min(Math.max(fraction, 0), 1)}%`;

export const Bar = ({ to }: { to: number }) => (
  <span class="bar" aria-hidden="true">
    <span style={{ width: share(to) }} />
  </span>
);

export const Disc = ({ colour }: { colour: Colour }) => (
  <span class={`disc ${colour}`} role="img" aria-label={colour} />
);
