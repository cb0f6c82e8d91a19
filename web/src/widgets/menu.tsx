import { useLayoutEffect, useRef } from "preact/hooks";
import { type Glyph, Icon } from "../look/icons";
import { Store, useStore } from "../state/store";
import type { Action } from "./parts";
import { attempt } from "./toasts";

export interface MenuItem {
  label: string;
  glyph: Glyph;
  action: Action;
}

interface Popup {
  x: number;
  y: number;
  items: MenuItem[];
}

const popup = new Store<Popup | null>(null);

/** What does not apply may be given as false. */
export function openMenu(x: number, y: number, items: (MenuItem | false)[]) {
  popup.set({ x, y, items: items.filter((item) => item !== false) });
}

export function MenuButton(props: {
  label: string;
  items: () => (MenuItem | false)[];
  glyph?: Glyph;
  disabled?: boolean;
}) {
  return (
    <button
      type="button"
      class="button icon"
      aria-label={props.label}
      title={props.label}
      aria-haspopup="menu"
      disabled={props.disabled}
      onClick={(event) => {
        const box = event.currentTarget.getBoundingClientRect();
        openMenu(box.left, box.bottom + 4, props.items());
      }}
    >
      <Icon glyph={props.glyph ?? "more"} />
    </button>
  );
}

function PopupMenu({ x, y, items }: Popup) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const menu = element.current;
    if (!menu) return;
    menu.showModal();
    const margin = 8;
    menu.style.left = `${Math.max(margin, Math.min(x, innerWidth - menu.offsetWidth - margin))}px`;
    menu.style.top = `${Math.max(margin, Math.min(y, innerHeight - menu.offsetHeight - margin))}px`;
  }, [x, y]);

  function close() {
    element.current?.close();
    popup.set(null);
  }
  function step(event: KeyboardEvent) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const buttons = [...(element.current?.querySelectorAll("button") ?? [])];
    buttons.at((buttons.findIndex((button) => button === event.target) + by) % buttons.length)?.focus();
  }

  // A click beside the menu lands on the dialog too.
  return (
    <dialog ref={element} class="menu" onCancel={close} onClick={close} onKeyDown={step}>
      <div role="menu">
        {items.map((item) => (
          <button
            key={item.label}
            type="button"
            role="menuitem"
            onClick={() => {
              close();
              attempt(item.action);
            }}
          >
            <Icon glyph={item.glyph} />
            {item.label}
          </button>
        ))}
      </div>
    </dialog>
  );
}

export function Menus() {
  const shown = useStore(popup);
  return shown && <PopupMenu {...shown} />;
}
