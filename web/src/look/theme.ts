import { preference } from "../state/store";

/** "light", "dark", or "system" to follow the device. */
export const theme = preference("theme", "system");

export function followTheme() {
  const deviceIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const isDark = theme.value === "system" ? deviceIsDark.matches : theme.value === "dark";
    document.documentElement.classList.toggle("dark", isDark);
  };
  theme.subscribe(apply);
  deviceIsDark.addEventListener("change", apply);
  apply();
}
