import type { ComponentChildren } from "preact";

export interface Column<T> {
  title: string;
  cell: (item: T) => ComponentChildren;
  /** Classes: "main" takes the spare width, "figure" is set to the right, and "minor" goes where room is short. */
  look?: string;
}

export function Table<T>(props: { label: string; columns: Column<T>[]; items: readonly T[]; ifEmpty: string }) {
  if (props.items.length === 0) return <p class="hint nothing">{props.ifEmpty}</p>;
  return (
    <div class="table">
      <table aria-label={props.label}>
        <thead>
          <tr>
            {props.columns.map(({ title, look }) => (
              <th key={title} scope="col" class={look}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.items.map((item, index) => (
            <tr key={index}>
              {props.columns.map(({ title, look, cell }) => (
                <td key={title} class={look}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A column stays empty where there is none, which lets the eye find the rest. */
export const ifAny = (amount: number | null, text: (amount: number) => string) =>
  amount !== null && amount > 0 ? text(amount) : "";
