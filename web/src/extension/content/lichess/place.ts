// Finds the panel a place in the first screen where it moves and covers neither the board, the moves nor the controls.
// Lichess's grid changes with the window, the zoom and other extensions, so each place is measured and none assumed.
import { type Box, largestFreeBox } from "./boxes";

const FRAME = ".main-board, .eval-gauge, .round__app > *, .rcontrols, .analyse__tools, .analyse__controls";
const MOVES = ".analyse__moves";
const FIXED = `${FRAME}, ${MOVES}`;
const LISTS = ".mchat, .study-list, .relay-games"; // these give up height, down to MIN_LIST
const SIDES = ".round__side, .analyse__side, .study__side, .relay-tour__side";
const HEADS =
  ".game__meta, .study-list, .relay-games, .analyse--wiki .analyse__side > :nth-child(1 of :not(#plyprint))";
const HEADER_ITEMS = ":is(#top, body > header) :is(a, button, :not(:has(*)))";

// In pixels.
const [MIN_WIDTH, FLOAT_WIDTH] = [220, 340];
const [TITLE, FIRST_LINE, FIRST_LINES, ROOMY, AMPLE, MAX_HEIGHT] = [28, 50, 72, 240, 360, 720];
const MIN_LIST = 140;
const MENU_BUTTON = 52;
const GAP = 6;

/**
 * A place in the page's own flow. With `scrolls`, the parent keeps its height and scrolls its contents. With `moves`,
 * that list may end higher up.
 */
type Slot = { parent: HTMLElement; before: Element | null; scrolls?: boolean; moves?: HTMLElement };
/** `seen` is how much of its height is in the first screen. */
type Room = Slot & { height: number; seen: number };

const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];

/** Its box on the page as it is before any scrolling. */
function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + scrollX, y: y + scrollY, width, height };
}

const boxesOf = (selector: string) =>
  all(selector)
    .filter((element) => element.checkVisibility({ visibilityProperty: true }))
    .map(boxOf)
    .filter(({ width, height }) => width && height);

const fixedBoxes = (parts = FIXED) =>
  JSON.stringify(boxesOf(parts), (_, it) => (typeof it === "number" ? Math.round(it) : it));

export class Placer {
  private layout = "";
  private release?: () => void;
  /** So little of the panel is in view that it should offer to open over the page. */
  cramped = false;

  constructor(private readonly host: HTMLElement) {
    // A chat that gives up height would otherwise lose sight of its latest lines.
    new ResizeObserver(() => {
      for (const lines of all(".mchat__messages")) lines.scrollTop = lines.scrollHeight;
    }).observe(host);
  }

  onProfile() {
    const box = document.querySelector("main .user-show");
    if (!box || this.host.parentElement === box) return;
    const above = box.querySelector(":scope > .user-show__social") ?? box.querySelector(":scope > .user-show__header");
    this.host.style.cssText = "padding: 0";
    box.insertBefore(this.host, above ? above.nextSibling : box.firstChild);
    this.cramped = false;
  }

  /** Does nothing while the layout stays the same. `underBoard` allows the board's own column. */
  besideBoard(underBoard: boolean) {
    if (this.host.isConnected && this.layout === this.describe(underBoard)) return;
    const scrolled = all(`html, ${LISTS}, ${SIDES}`).map((element) => ({ element, top: element.scrollTop }));
    Object.assign(this.host.style, { position: "fixed", left: "0", top: "0" }); // out of the way of the measuring

    this.release?.();
    this.release = undefined;

    const best = bestRoom(this.slots(underBoard));
    const empty = emptySpace(underBoard);
    if (best && best.seen >= Math.min(empty?.height ?? FIRST_LINE, ROOMY)) this.insert(best);
    else {
      const box = empty ?? leastInTheWay(underBoard);
      const foot = box.height < FIRST_LINE && belowMoves(underBoard);
      if (foot && foot.seen > box.height) this.insert(foot);
      else this.float(box);
    }

    for (const { element, top } of scrolled) if (element.scrollTop !== top) element.scrollTop = top;
    this.layout = this.describe(underBoard);
  }

  private describe(underBoard: boolean): string {
    const floats = this.host.parentElement === document.body;
    const lists = all(LISTS).map((list) => list.getAttribute("style")); // a script sets the chat's height
    const others = floats && boxesOf("main > *");
    return JSON.stringify([innerWidth, innerHeight, fixedBoxes(), this.slots(underBoard).length, lists, others]);
  }

  /** In order of preference. */
  private slots(underBoard: boolean): Slot[] {
    const skipHost = (element: Element | null) => (element === this.host ? element.nextElementSibling : element);
    const atStart = (parent: HTMLElement) => ({ parent, before: skipHost(parent.firstElementChild) });
    const heads = all(HEADS);
    const afterHeads = heads.flatMap((head) =>
      head.parentElement ? [{ parent: head.parentElement, before: skipHost(head.nextElementSibling) }] : [],
    );
    const under = underBoard ? all(".round__underboard, .analyse__underboard") : [];
    const beside = [...afterHeads, ...all(".mchat").map(atStart), ...all(SIDES).map(atStart)];
    return [...beside.filter(({ parent }) => underBoard || !isUnderBoard(parent)), ...under.map(atStart)];
  }

  private insert({ parent, before, scrolls, height, seen }: Room) {
    if (scrolls) this.release = holdHeight(parent);
    this.host.style.cssText = `${IN_FLOW}; --room: ${height}px`;
    // Moving it would cost the panel its focus and its scrolling.
    if (this.host.parentElement !== parent || this.host.nextElementSibling !== before)
      parent.insertBefore(this.host, before);
    this.cramped = seen < ROOMY;
  }

  private float({ x, y, width, height }: Box) {
    if (this.host.parentElement !== document.body) document.body.append(this.host);
    const { style } = this.host;
    style.cssText = `position: absolute; z-index: 110; left: 0; top: 0; width: ${width}px; --room: ${height}px`;
    const origin = boxOf(this.host);
    Object.assign(style, { left: `${x - origin.x}px`, top: `${y - origin.y}px` });
    this.cramped = height < ROOMY;
  }
}

// It takes its column's width, and never widens it.
const IN_FLOW = `flex: none; align-self: stretch; contain: inline-size; padding: 0; margin-block: ${GAP}px`;

/** In one column every part is under the board, and there the side still counts as beside it. */
function isUnderBoard(element: Element): boolean {
  const [board] = boxesOf(".main-board");
  if (!board || element.closest(SIDES)) return false;
  const { x, width } = boxOf(element);
  return x < board.x + board.width && x + width > board.x;
}

/** Has the element scroll instead of growing. Returns the function that undoes it. */
function holdHeight(element: HTMLElement): () => void {
  const { height, overflowY } = element.style;
  Object.assign(element.style, { height: getComputedStyle(element).height, overflowY: "auto" });
  return () => Object.assign(element.style, { height, overflowY });
}

function bestRoom(slots: Slot[]): Room | undefined {
  const rooms = slots.map(measure);
  const first = (least: number) => rooms.find(({ seen }) => seen >= least);
  // TV's channels or the opening wiki can fill the side, and give up no height.
  if (!first(ROOMY))
    rooms.push(
      ...slots.filter(({ parent }) => parent.matches(SIDES)).map((slot) => measure({ ...slot, scrolls: true })),
    );
  return first(AMPLE) ?? first(ROOMY) ?? rooms.sort((one, other) => other.seen - one.seen)[0];
}

/** Where an analysis board fills the first screen, its move list gives up height, as it does to Lichess's explorer. */
function belowMoves(underBoard: boolean): Room | undefined {
  const [[parent], [moves]] = [all(".analyse__tools"), all(MOVES)];
  if (parent && moves && (underBoard || !isUnderBoard(parent))) return measure({ parent, before: null, moves });
}

/** The tallest box that can go in the slot without moving, squeezing or spilling over anything. */
function measure(slot: Slot): Room {
  const { parent, before, scrolls, moves } = slot;
  const parts = moves ? FRAME : FIXED;
  const spill = () => parent.scrollHeight - parent.clientHeight;
  const [boxes, spillBefore, column] = [fixedBoxes(parts), spill(), boxOf(parent)];
  const release = scrolls ? holdHeight(parent) : undefined;
  const lists = all(LISTS).map((list) => ({ list, least: Math.min(list.clientHeight, MIN_LIST) }));
  if (moves) lists.push({ list: moves, least: Math.max(moves.clientHeight / 3, moves.clientHeight - AMPLE) });
  const probe = document.createElement("div");
  parent.insertBefore(probe, before);

  const room = { ...slot, height: 0, seen: 0 };
  for (let [low, high] = [FIRST_LINE, MAX_HEIGHT], height = high; high - low > 10; height = (low + high) >> 1) {
    probe.style.cssText = `${IN_FLOW}; height: ${height}px`;
    const { x, y, width } = boxOf(probe);
    const left = (list: Element) => list.clientHeight - (list === parent ? height : 0);
    const fits = scrolls ? y + height + FIRST_LINES <= column.y + column.height : spill() <= spillBefore;
    const harmless = fits && fixedBoxes(parts) === boxes && lists.every(({ list, least }) => left(list) >= least);
    if (harmless && width >= MIN_WIDTH && x >= 0)
      Object.assign(room, { height, seen: Math.min(height, innerHeight - y) });
    [low, high] = harmless ? [height, high] : [low, height];
  }
  probe.remove();
  release?.();
  return room;
}

function free(obstacles: Box[], minWidth: number, minHeight: number): Box | undefined {
  const screen = { x: 0, y: 0, width: document.documentElement.clientWidth, height: innerHeight };
  const spaced = obstacles.map(({ x, y, width, height }) => ({
    x: x - GAP,
    y,
    width: width + 2 * GAP,
    height: height + GAP,
  }));
  return largestFreeBox(
    screen,
    spaced,
    { width: minWidth, height: minHeight },
    { width: FLOAT_WIDTH, height: MAX_HEIGHT },
  );
}

function neverCovered(underBoard: boolean): Box[] {
  const column = underBoard ? [] : boxesOf(".main-board").map((board) => ({ ...board, height: innerHeight }));
  return [...boxesOf(`${FIXED}, cg-board`), ...column];
}

/** A box that covers nothing: in a margin of the page, or in a gap of the site's header. */
const emptySpace = (underBoard: boolean) =>
  free([...neverCovered(underBoard), ...boxesOf(`main > *, ${HEADER_ITEMS}`)], MIN_WIDTH, FIRST_LINE);

/** Where the page has no room to spare: over lesser parts, or else over the middle of the header. */
function leastInTheWay(underBoard: boolean): Box {
  const fixed = neverCovered(underBoard);
  const right = document.documentElement.clientWidth - MENU_BUTTON;
  const menus = [0, right].map((x) => ({ x, y: 0, width: MENU_BUTTON, height: MENU_BUTTON }));
  return (
    free([...fixed, ...boxesOf(HEADER_ITEMS)], MIN_WIDTH, FIRST_LINES) ??
    free([...fixed, ...menus], MIN_WIDTH - MENU_BUTTON, TITLE) ?? {
      x: right + MENU_BUTTON - MIN_WIDTH,
      y: innerHeight - TITLE,
      width: MIN_WIDTH,
      height: TITLE,
    }
  );
}
