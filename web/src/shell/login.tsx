import { useEffect } from "preact/hooks";
import { logIn } from "../api/client";
import { useSubmission } from "../widgets/dialog";
import { Flag, useBound } from "../widgets/fields";
import { Hint, Problem } from "../widgets/parts";

export function Login() {
  const user = useBound(localStorage.getItem("user") ?? "quid");
  const password = useBound("");
  const stays = useBound(false);
  const { isBusy, problem, submit } = useSubmission(async () => {
    // A generated password is often copied with a space beside it. One that the user chose stays as it is typed.
    const secret = /^\s*[0-9a-f]{32}\s*$/.test(password.value) ? password.value.trim() : password.value;
    await logIn(user.value.trim(), secret, stays.value);
    localStorage.setItem("user", user.value.trim());
  });
  useEffect(() => {
    document.title = "Log in · Quid";
  }, []);
  return (
    <main class="login">
      <form class="card stack" onSubmit={submit}>
        <header>
          <img src="icon.svg" alt="" />
          <h1>Log in to Quid</h1>
          <Hint>{location.host}</Hint>
        </header>
        <label>
          User
          <input
            name="username"
            autocomplete="username"
            autocapitalize="off"
            spellcheck={false}
            value={user.value}
            onInput={(event) => user.set(event.currentTarget.value)}
          />
        </label>
        <label>
          Password
          <input
            name="password"
            type="password"
            autocomplete="current-password"
            required
            autofocus
            value={password.value}
            onInput={(event) => password.set(event.currentTarget.value)}
          />
        </label>
        <Flag label="Stay logged in for 30 days" bound={stays} />
        <Problem text={problem} />
        <button class="button primary" aria-busy={isBusy}>
          Log in
        </button>
        <Hint>
          Run <code>quid remote</code> on the daemon's machine to see the user and the password.
        </Hint>
      </form>
    </main>
  );
}
