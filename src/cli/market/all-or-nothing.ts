import { messageOf } from '../../api/problem.ts';

/** Is told how to undo a change. Tell it before the change, if a failure leaves unknown whether that was made. */
type OnFailure = (what: string, undo: () => Promise<unknown>) => void;
export type Change = (onFailure: OnFailure) => Promise<void>;

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Makes the changes in order. After a failure or an interrupt it undoes them, last first. */
export async function allOrNothing(changes: readonly Change[]): Promise<void> {
  const undos: Parameters<OnFailure>[] = [];
  const interrupt = new AbortController();
  const onSignal = (): void => interrupt.abort(new Error('interrupted'));
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    for (const change of changes) {
      await change((...undo) => undos.unshift(undo));
      interrupt.signal.throwIfAborted();
    }
  } catch (cause) {
    const stuck: string[] = [];
    for (const [what, undo] of undos)
      await undo().catch((error: unknown) => stuck.push(`${what} (${messageOf(error)})`));
    const outcome = stuck.length > 0 ? `These could not be put back:\n${stuck.join('\n')}` : 'Nothing was installed.';
    throw new Error(`${messageOf(cause)}\n${outcome}`, { cause });
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
