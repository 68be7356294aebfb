import { render } from 'preact';
import { Shell } from './shell.js';
import { key, signedOutBecause, signInFromLink } from './state/api.js';
import { useCell } from './state/cell.js';

function SignedOut() {
  const reason = useCell(signedOutBecause);
  return (
    <main class="signed-out">
      <img src="/web/icon.svg" alt="" width={48} height={48} />
      <h1>Sign in to dreamd</h1>
      {reason && <p role="alert">{reason}</p>}
      <p class="muted">Run this in a terminal. It opens the page with a link that works once.</p>
      <pre>dreamd ui</pre>
    </main>
  );
}

const App = () => (useCell(key) === null ? <SignedOut /> : <Shell />);

await signInFromLink();
render(<App />, document.getElementById('app') as HTMLElement);
