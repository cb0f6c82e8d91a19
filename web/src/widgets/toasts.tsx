// Short messages at the foot of the page.
import { Icon } from "../look/icons";
import { complaint } from "../look/words";
import { Store, useStore } from "../state/store";

const toast = new Store<{ text: string; isTrouble: boolean } | null>(null);

export function tell(text: string, isTrouble = false) {
  const message = { text, isTrouble };
  toast.set(message);
  setTimeout(
    () => {
      if (toast.value === message) toast.set(null);
    },
    isTrouble ? 12_000 : 4000,
  );
}

/** Runs what the user asked for, and tells them if it fails. */
export function attempt(action: () => unknown) {
  void (async () => {
    try {
      await action();
    } catch (error) {
      tell(complaint(error), true);
    }
  })();
}

export function Toasts() {
  const message = useStore(toast);
  return (
    <div class="toasts" role="status">
      {message && (
        <p>
          <Icon glyph={message.isTrouble ? "alert" : "done"} />
          {message.text}
        </p>
      )}
    </div>
  );
}
