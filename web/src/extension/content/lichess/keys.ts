/**
 * Lichess's shortcuts skip form fields, but cannot see one in a shadow root. So keys that a control of the panel uses
 * are kept from the page, and a control gives the keys back as soon as the mouse has finished with it.
 */
export function shareKeys(root: ShadowRoot) {
  let byPointer = false;
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => {
      byPointer = false;
      const takesAll = (event.target as Element).matches("select, input[type=range], [role=slider]");
      if (takesAll || [" ", "Enter"].includes((event as KeyboardEvent).key)) event.stopPropagation();
    });
  }
  root.addEventListener("pointerdown", () => {
    byPointer = true;
  });
  const release = ({ type, target }: Event) => {
    const listOpening = type === "click" && (target as Element).closest("select");
    if (byPointer && !listOpening) (root.activeElement as HTMLElement | null)?.blur();
  };
  root.addEventListener("change", release);
  root.addEventListener("click", release);
}
