import type { ComponentChildren, VNode } from "preact";
import { Fragment } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { complaint, plain } from "../look/words";
import { Store, useStore } from "../state/store";
import { Button, Problem } from "./parts";
import { Toasts } from "./toasts";

/** One at a time: a dialog that opens another gives way to it. */
const current = new Store<{ key: number; view: VNode } | null>(null);
let opened = 0;

export function openDialog(view: VNode) {
  current.set({ key: ++opened, view });
}

export const isDialogOpen = () => current.value !== null;

/** The open dialog, or else the messages. A dialog shows those itself, since it covers all else. */
export function Overlay() {
  const shown = useStore(current);
  useEffect(() => () => current.set(null), []);
  return shown ? <Fragment key={shown.key}>{shown.view}</Fragment> : <Toasts />;
}

/** Runs a form's action once at a time, and keeps what went wrong. */
export function useSubmission(action: () => unknown) {
  const [state, setState] = useState<{ isBusy: boolean; problem?: string }>({ isBusy: false });
  async function run() {
    setState({ isBusy: true });
    try {
      await action();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, problem: complaint(error) });
    }
  }
  function submit(event: Event) {
    event.preventDefault();
    if (!state.isBusy) void run();
  }
  return { ...state, submit };
}

interface DialogProps {
  title: string;
  /** The torrent or entry that it is about. */
  subject?: string;
  /** The highlighted button, which Enter presses. */
  verb: string;
  /** Without one, the button only closes the dialog. */
  action?: () => unknown;
  isReady?: boolean;
  isDangerous?: boolean;
  isWide?: boolean;
  /** Further buttons, apart from the others. */
  extras?: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog(props: DialogProps) {
  const { title, subject, action, isReady = true } = props;
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const own = useRef(current.value).current;
  const close = () => {
    if (current.value === own) current.set(null);
  };
  const { isBusy, problem, submit } = useSubmission(async () => {
    if (!isReady) return;
    await action?.();
    close();
  });

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    const field = dialog?.querySelector<HTMLElement>("[autofocus]");
    (field ?? dialog?.querySelector("form"))?.focus();
    // Closing gives the focus back to where it was.
    return () => dialog?.close();
  }, []);

  /** A browser submits on Enter only from a field. */
  function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLFormElement }) {
    if (event.key === "Enter" && !event.repeat && event.target === event.currentTarget) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  }

  return (
    <dialog ref={element} class={props.isWide ? "wide" : ""} aria-labelledby={titleId} onClose={close}>
      <form tabIndex={-1} onSubmit={submit} onKeyDown={submitOnEnter}>
        <header>
          <h2 id={titleId}>{title}</h2>
          {subject !== undefined && <p class="subject">{plain(subject)}</p>}
        </header>
        <div class="stack">{props.children}</div>
        <Problem text={problem} />
        <footer>
          <div class="row extras">{props.extras}</div>
          {action && <Button label="Cancel" action={close} />}
          <button
            class={`button primary ${props.isDangerous ? "dangerous" : ""}`}
            disabled={!isReady}
            aria-busy={isBusy}
          >
            {props.verb}
          </button>
        </footer>
      </form>
      <Toasts />
    </dialog>
  );
}
