import type { VNode } from 'preact';
import { sentence } from '../format.ts';
import { useTask } from '../loading.ts';
import { Code } from '../parts/code.tsx';
import { Card } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { checkReceipt } from './check-receipt.ts';
import type { Invocation } from './invocation.ts';

export function ReceiptCard({ call }: { call: Invocation }): VNode {
  const load = useTask(call.receipt, () => checkReceipt(call));
  return (
    <Card title="Receipt">
      <Loaded load={load}>
        {(verdict) =>
          verdict.valid ? (
            <div class="notice good" role="status">
              <strong>Verified in this browser</strong>
              <ul class="bullets">
                <li>
                  Signed with the key <span class="mono">{verdict.key}</span>.
                </li>
                {verdict.findings.map((finding) => (
                  <li key={finding}>{finding}</li>
                ))}
              </ul>
            </div>
          ) : (
            <div class="notice bad" role="alert">
              <strong>Verification failed</strong>
              <p>{sentence(verdict.reason)}</p>
            </div>
          )
        }
      </Loaded>
      <details>
        <summary>Check it without trusting this gateway</summary>
        <div class="stack">
          <p class="muted">This page and the keys both came from the gateway. Use keys that you keep yourself:</p>
          <Code label="verify command" text="skillgate verify --receipt receipt.txt --jwks keys.json" />
          <Code label="Receipt text" text={call.receipt} />
        </div>
      </details>
    </Card>
  );
}
