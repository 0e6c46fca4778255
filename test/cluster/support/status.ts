const conditionsOf = ({ status }) => Object.fromEntries((status?.conditions ?? []).map((one) => [one.type, one]));

/** A resource's status, with its conditions as a reader of kstatus takes them. */
export function summaryOf(resource) {
  const { Ready, Reconciling, Stalled, Degraded } = conditionsOf(resource);
  const { conditions: _, ...details } = resource.status ?? {};
  return {
    ...details,
    current: details.observedGeneration === resource.metadata.generation,
    state: (Stalled && 'stalled') ?? (Reconciling && 'progressing') ?? (Ready?.status === 'True' ? 'ready' : 'idle'),
    reason: Ready?.reason,
    message: Ready?.message,
    warning: Degraded?.reason,
  };
}

export function inconsistenciesOf(resource): string[] {
  const { metadata, status } = resource;
  if (!status?.conditions) return [];
  const { Ready, Reconciling, Stalled } = conditionsOf(resource);
  const rules = {
    'has a Ready condition': Ready,
    'is at most one of ready, reconciling and stalled':
      [Ready?.status === 'True', Reconciling, Stalled].filter(Boolean).length <= 1,
    'has abnormal conditions only while they hold': status.conditions.every(
      (one) => one === Ready || one.status === 'True',
    ),
    'describes one generation': status.conditions.every((one) => one.observedGeneration === status.observedGeneration),
    'describes a generation that exists': status.observedGeneration <= metadata.generation,
    'gives reasons and messages': status.conditions.every(
      ({ reason, message }) => /^[A-Z]\w+$/.test(reason) && message,
    ),
    'is ready only with no candidate': Ready?.status !== 'True' || !status.candidateRevision,
  };
  return Object.entries(rules).flatMap(([rule, holds]) =>
    holds ? [] : `${metadata.name} ${rule}: ${JSON.stringify(status)}`,
  );
}
