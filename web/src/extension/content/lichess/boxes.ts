export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

/** The box of the greatest area, between two sizes, that lies in `bounds` and overlaps no obstacle. */
export function largestFreeBox(bounds: Box, obstacles: Box[], least: Size, most: Size): Box | undefined {
  // Such a box can be pushed left and up until it touches something, so only edges need be tried as its corner.
  const [right, bottom] = [bounds.x + bounds.width, bounds.y + bounds.height];
  const lefts = new Set([bounds.x, ...obstacles.map((it) => it.x + it.width).filter((x) => x > bounds.x)]);
  const tops = new Set([bounds.y, ...obstacles.map((it) => it.y + it.height).filter((y) => y > bounds.y)]);
  let best: Box | undefined;
  for (const y of tops) {
    for (const x of lefts) {
      const ahead = obstacles.filter((it) => it.x + it.width > x && it.y + it.height > y);
      for (const end of [right, ...ahead.map((it) => it.x).filter((edge) => edge < right)]) {
        const width = Math.min(end - x, most.width);
        if (width < least.width) continue;
        const floor = Math.min(bottom, ...ahead.filter((it) => it.x < x + width - 0.5).map((it) => it.y));
        const height = Math.min(floor - y, most.height);
        if (height >= least.height && (!best || width * height > best.width * best.height))
          best = { x, y, width, height };
      }
    }
  }
  return best;
}
