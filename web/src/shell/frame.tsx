import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Store } from "../state/store";
import { Button } from "../widgets/parts";

/** On a narrow screen, the side bar slides in. */
export const isDrawerOpen = new Store(false);

/** What every view has: a bar with its title and tools, above its contents. */
export function Frame(props: {
  title: string;
  tools?: ComponentChildren;
  back?: () => void;
  look?: string;
  children: ComponentChildren;
}) {
  const { title, back } = props;
  useEffect(() => {
    document.title = `${title} · Quid`;
  }, [title]);
  return (
    <main>
      <header class="top-bar">
        {back ? (
          <Button label="Back" glyph="back" look="icon" action={back} />
        ) : (
          <span class="narrow-only">
            <Button label="Menu" glyph="menu" look="icon" action={() => isDrawerOpen.set(true)} />
          </span>
        )}
        <h1>{title}</h1>
        <div class="tools">{props.tools}</div>
      </header>
      <div class={`view ${props.look ?? ""}`}>{props.children}</div>
    </main>
  );
}
