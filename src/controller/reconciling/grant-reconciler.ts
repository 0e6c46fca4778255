import type { SkillGrant } from '../../api/resources.ts';
import type { Standing } from '../status/conditions.ts';
import { admissionOf } from '../policy/intent.ts';
import type { Stored } from '../objects.ts';
import type { Publisher } from '../publishing/publisher.ts';
import type { Reconciler } from './reconcilers.ts';
import { isReady, type StatusWriter } from '../status/status-writer.ts';
import type { Trouble } from '../trouble.ts';

/** A grant has no last good form: the edit that broke it may have been meant to take rights away. */
export class GrantReconciler implements Reconciler {
  readonly #key: string;
  readonly #publisher: Publisher;
  readonly #status: StatusWriter;

  constructor(key: string, publisher: Publisher, status: StatusWriter) {
    this.#key = key;
    this.#publisher = publisher;
    this.#status = status;
  }

  publish(stored: Stored): Trouble | undefined {
    const { resource, trouble } = admissionOf<SkillGrant>(stored);
    const { namespace, name } = stored.metadata;
    this.#publisher.publish(this.#key, resource && { kind: 'SkillGrant', namespace, name, spec: resource.spec });
    return trouble;
  }

  async reconcile(stored: Stored): Promise<void> {
    const standing = this.#standing(stored, this.publish(stored));
    if (standing) await this.#status.write(stored, { standing });
  }

  #standing(stored: Stored, fault: Trouble | undefined): Standing | undefined {
    if (fault)
      return { state: 'stalled', reason: fault.reason, message: `${fault.message}. Until then it grants nothing.` };
    const { stage, trouble } = this.#publisher.deliveryOf(this.#key);
    if (stage === 'loaded' || isReady(stored))
      return { state: 'ready', reason: 'Published', message: 'The grant is in force.' };
    this.#publisher.follow(this.#key);
    return trouble && { state: 'progressing', ...trouble };
  }
}
