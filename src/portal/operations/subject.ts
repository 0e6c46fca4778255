/** The skill that a rollout or a repair is about. */
export interface Subject {
  readonly skill: string;
  readonly namespace: string;
  readonly resource: string;
  readonly servingRevision: string;
}
