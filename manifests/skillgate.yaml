# Generated from charts/skillgate by `npm run generate`. Change it through a kustomize overlay.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: skillgate-controller
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: controller
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: skillgate
      app.kubernetes.io/component: controller
  policyTypes:
    - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: skillgate-gateway
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: skillgate
      app.kubernetes.io/component: gateway
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8080
    - ports:
        - port: 8081
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: skillgate
              app.kubernetes.io/component: controller
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skillgate-controller
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: controller
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: skillgate
      app.kubernetes.io/component: controller
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skillgate-gateway
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: skillgate
      app.kubernetes.io/component: gateway
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: skillgate-controller
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: skillgate-gateway
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: skillgate-audit
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 10Gi
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillchains.skillgate.dev
spec:
  group: skillgate.dev
  names:
    categories:
      - skillgate
    kind: SkillChain
    listKind: SkillChainList
    plural: skillchains
    singular: skillchain
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: .spec.id
          name: Id
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].status
          name: Ready
          type: string
        - jsonPath: .status.examples
          name: Examples
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].message
          name: Message
          priority: 1
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: Several skills that are called, listed and audited as one.
          properties:
            metadata:
              properties:
                name:
                  maxLength: 178
                  type: string
              type: object
            spec:
              description: Several skills that are called, listed and audited as one.
              properties:
                actions:
                  additionalProperties:
                    description: The skill that performs the action. An id with at least a major version, or the name of a resource in this
                      namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                  description: When the output names one of these in `action`, its skill is called with the other fields.
                  type: object
                  x-kubernetes-map-type: atomic
                costEstimate:
                  description: What one call takes from a grant's budget.
                  maximum: 1000000
                  minimum: 0
                  type: number
                dependencies:
                  description: Skills that must be published before this one first is.
                  items:
                    description: One skill. An id with at least a major version, or the name of a resource in this namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxItems: 64
                  type: array
                description:
                  description: What the skill does. Agents choose skills by this text.
                  maxLength: 32768
                  minLength: 1
                  type: string
                displayName:
                  description: A name for people.
                  maxLength: 253
                  minLength: 1
                  type: string
                effects:
                  description: "What a call changes. Default: `write`, or `none` for a sandbox or a chain."
                  enum:
                    - none
                    - idempotent
                    - write
                  type: string
                examples:
                  default: []
                  description: Calls that a revision must pass before it takes traffic.
                  items:
                    properties:
                      input:
                        description: The input to send.
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: Names the example in status.
                        maxLength: 63
                        minLength: 1
                        type: string
                      output:
                        description: The exact output to expect. Without it, any output that meets the contract passes.
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      safe:
                        description: Lets the example run although the skill has effects.
                        type: boolean
                    required:
                      - name
                      - input
                    type: object
                  maxItems: 64
                  type: array
                fallback:
                  description: What to do when the skill fails.
                  properties:
                    skill:
                      description: Called when this skill fails; its answer must meet this skill's contract. An id with at least a major
                        version, or the name of a resource in this namespace.
                      maxLength: 253
                      minLength: 1
                      type: string
                    value:
                      description: Returned inside the error, as the problem's `fallback` member.
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                id:
                  description: domain:verb:noun:vMAJOR[.MINOR[.PATCH]]
                  maxLength: 200
                  pattern: ^([a-z0-9][a-z0-9_-]*:[a-z0-9][a-z0-9_-]*:[a-z0-9][a-z0-9_-]*):v(0|[1-9][0-9]{0,8})(?:\.(0|[1-9][0-9]{0,8})(?:\.(0|[1-9][0-9]{0,8}))?)?$
                  type: string
                inputSchema:
                  description: The JSON Schema that every input must meet. A mapping, or the same as JSON text.
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                knownLimits:
                  description: What the skill does badly or not at all.
                  items:
                    description: One limit.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  maxItems: 64
                  type: array
                maxConcurrency:
                  default: 100
                  description: Calls in flight for each gateway replica. Further calls wait in a bounded queue.
                  maximum: 100000
                  minimum: 1
                  type: integer
                output:
                  description: "A template for the chain's output. Default: the last step's output."
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                outputSchema:
                  description: The JSON Schema that every output must meet. A mapping, or the same as JSON text.
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                owner:
                  description: Whom to ask about the skill.
                  maxLength: 253
                  minLength: 1
                  type: string
                requiredPermissions:
                  default: []
                  description: A caller must hold all of these.
                  items:
                    description: One permission.
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxItems: 64
                  type: array
                requiresContext:
                  description: Passes on the input's `_context`, cut to the last three turns.
                  type: boolean
                retry:
                  description: Repeats a failed call inside its deadline. A write is repeated only if it did not run.
                  properties:
                    attempts:
                      description: Tries in all, the first included.
                      maximum: 10
                      minimum: 1
                      type: integer
                  required:
                    - attempts
                  type: object
                routes:
                  description: The first route that matches sends the call to a substitute, which must meet this skill's contract.
                  items:
                    properties:
                      skill:
                        description: The substitute. An id with at least a major version, or the name of a resource in this namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                      when:
                        description: A condition on `input`.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                      - when
                      - skill
                    type: object
                  maxItems: 32
                  type: array
                state:
                  default: active
                  description: "`deprecated` stays callable and is flagged in a header."
                  enum:
                    - active
                    - deprecated
                    - disabled
                  type: string
                steps:
                  description: The calls to make. Independent steps without effects run in parallel.
                  items:
                    properties:
                      input:
                        description: "Its input: a template in which {{name.path}} reads the chain input or an earlier output. Default: {}."
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      onFailure:
                        default: fail
                        description: With `continue`, a failed step counts as skipped.
                        enum:
                          - fail
                          - continue
                        type: string
                      outputAs:
                        description: The name by which later templates read the output.
                        maxLength: 63
                        minLength: 1
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                        type: string
                      skill:
                        description: The skill to call. An id with at least a major version, or the name of a resource in this namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                      when:
                        description: Runs the step only if this is true. It reads `input` and earlier outputs by name.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                      - skill
                    type: object
                  maxItems: 64
                  minItems: 1
                  type: array
                timeoutMs:
                  description: "The deadline of a call. Default: 10000, or 200 for a sandbox."
                  maximum: 900000
                  minimum: 1
                  type: integer
                unknownFields:
                  default: reject
                  description: What to do with top-level input keys that the schema does not declare.
                  enum:
                    - reject
                    - allow
                  type: string
                verificationHooks:
                  default: []
                  description: Checks that every output must pass.
                  items:
                    properties:
                      debug:
                        description: Records the values that the expression saw.
                        type: boolean
                      errorMessage:
                        description: What the caller is told when the check fails.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      expression:
                        description: Must be true. `$` is the output (for `skill`, that of the checking skill) and `input` the input.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      input:
                        description: "The checking skill's input: a template over `input` and `output`. Default: the output."
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: Names the check in errors and audit records.
                        maxLength: 63
                        minLength: 1
                        type: string
                      skill:
                        description: The checking skill. An id with at least a major version, or the name of a resource in this namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                      type:
                        default: jsonpath
                        description: "`jsonpath` checks the output itself; `skill` asks another skill."
                        enum:
                          - jsonpath
                          - skill
                        type: string
                    required:
                      - name
                      - expression
                    type: object
                  maxItems: 32
                  type: array
              required:
                - id
                - inputSchema
                - outputSchema
                - description
                - steps
              type: object
            status:
              default:
                observedGeneration: -1
              description: What the controller last observed.
              properties:
                candidateRevision:
                  description: The revision that is being proven.
                  type: string
                conditions:
                  description: Ready=True means that the current spec is published.
                  items:
                    properties:
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                      message:
                        description: The cause and its remedy.
                        type: string
                      observedGeneration:
                        description: The generation that the condition describes.
                        type: integer
                      reason:
                        description: The cause, in one word.
                        type: string
                      status:
                        description: Whether the condition holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        type: string
                      type:
                        description: Ready, Reconciling, Stalled, or a warning.
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                examples:
                  description: Examples passed, out of all.
                  type: string
                imageDigest:
                  description: The image that passed the examples.
                  type: string
                observedGeneration:
                  default: -1
                  description: The generation that the controller last acted on.
                  type: integer
                readyReplicas:
                  description: Those that are ready.
                  type: integer
                replicas:
                  description: Pods of the serving revision.
                  type: integer
                rollout:
                  description: The candidate's step out of all, and its share of calls or `aborted`.
                  type: string
                selector:
                  description: Selects the skill's pods, for autoscalers.
                  type: string
                servingRevision:
                  description: The proven revision that takes calls.
                  type: string
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgrants.skillgate.dev
spec:
  group: skillgate.dev
  names:
    categories:
      - skillgate
    kind: SkillGrant
    listKind: SkillGrantList
    plural: skillgrants
    singular: skillgrant
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: .spec.skills
          name: Skills
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].status
          name: Ready
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].message
          name: Message
          priority: 1
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: Lets subjects call skills.
          properties:
            metadata:
              properties:
                name:
                  maxLength: 178
                  type: string
              type: object
            spec:
              description: Lets subjects call skills.
              properties:
                budget:
                  description: Limits the sum of `costEstimate` over each caller's calls, exactly across replicas.
                  properties:
                    perDay:
                      description: For each UTC day.
                      maximum: 1000000000
                      minimum: 0
                      type: number
                    perSession:
                      description: For each X-Session-ID.
                      maximum: 1000000000
                      minimum: 0
                      type: number
                  type: object
                  x-kubernetes-map-type: atomic
                permissions:
                  default: []
                  description: Permissions held for those skills.
                  items:
                    description: One permission.
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxItems: 256
                  type: array
                publicKeys:
                  description: Requires X-Request-Signature, made with one of these keys.
                  items:
                    description: An Ed25519 public key in PEM form.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  maxItems: 16
                  type: array
                rateLimit:
                  description: Limits each caller, at each gateway replica.
                  properties:
                    burst:
                      description: "Calls allowed at once. Default: one second of the rate."
                      maximum: 1000000
                      minimum: 1
                      type: integer
                    perSecond:
                      description: The sustained rate.
                      maximum: 1000000
                      minimum: 0.001
                      type: number
                  required:
                    - perSecond
                  type: object
                skills:
                  description: The skills that it covers, in this namespace. A grant in Skillgate's namespace reaches all namespaces.
                  items:
                    description: An id, a major version or a family, in which * stands for any text.
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxItems: 256
                  minItems: 1
                  type: array
                subjects:
                  description: Who receives the grant.
                  items:
                    properties:
                      agent:
                        description: An agent of `skillgate dev`.
                        maxLength: 253
                        minLength: 1
                        type: string
                      group:
                        description: One of a token's groups.
                        maxLength: 253
                        minLength: 1
                        type: string
                      issuer:
                        description: The OIDC issuer of `subject` or `group`.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      namespace:
                        description: Lets that namespace's skills refer to these.
                        maxLength: 253
                        minLength: 1
                        type: string
                      serviceAccount:
                        description: A Kubernetes ServiceAccount.
                        properties:
                          name:
                            description: Its name.
                            maxLength: 253
                            minLength: 1
                            type: string
                          namespace:
                            description: Its namespace.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                          - namespace
                          - name
                        type: object
                      subject:
                        description: A token's `sub` claim.
                        maxLength: 253
                        minLength: 1
                        type: string
                    type: object
                    x-kubernetes-validations:
                      - message: set exactly one of serviceAccount, subject, group, namespace, agent
                        rule: "[has(self.serviceAccount), has(self.subject), has(self.group), has(self.__namespace__),
                          has(self.agent)].exists_one(x, x)"
                      - message: set issuer together with subject or group, and not otherwise
                        rule: has(self.issuer) == (has(self.subject) || has(self.group))
                  maxItems: 256
                  minItems: 1
                  type: array
                when:
                  description: The grant covers only calls whose `input` makes this true.
                  maxLength: 4096
                  minLength: 1
                  type: string
              required:
                - subjects
                - skills
              type: object
            status:
              default:
                observedGeneration: -1
              description: What the controller last observed.
              properties:
                conditions:
                  description: Ready=True means that the current spec is published.
                  items:
                    properties:
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                      message:
                        description: The cause and its remedy.
                        type: string
                      observedGeneration:
                        description: The generation that the condition describes.
                        type: integer
                      reason:
                        description: The cause, in one word.
                        type: string
                      status:
                        description: Whether the condition holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        type: string
                      type:
                        description: Ready, Reconciling, Stalled, or a warning.
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  default: -1
                  description: The generation that the controller last acted on.
                  type: integer
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillrepairs.skillgate.dev
spec:
  group: skillgate.dev
  names:
    categories:
      - skillgate
    kind: SkillRepair
    listKind: SkillRepairList
    plural: skillrepairs
    singular: skillrepair
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: .spec.skill
          name: Skill
          type: string
        - jsonPath: .status.state
          name: State
          type: string
        - jsonPath: .status.reason
          name: Reason
          type: string
        - jsonPath: .status.summary
          name: Proposal
          type: string
        - jsonPath: .status.diagnosis
          name: Diagnosis
          priority: 1
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: Why one revision of a skill keeps failing, and what might mend it. The controller creates it.
          properties:
            metadata:
              properties:
                name:
                  maxLength: 178
                  type: string
              type: object
            spec:
              description: Why one revision of a skill keeps failing, and what might mend it. The controller creates it.
              properties:
                decision:
                  description: A note from `skillgate repair`. Setting it changes no skill.
                  properties:
                    openedAt:
                      description: Its `status.openedAt` at the time. An approval lapses when the repair opens again.
                      maxLength: 253
                      minLength: 1
                      type: string
                    reason:
                      description: The repair's `status.reason` at the time. A decision holds for no other.
                      maxLength: 63
                      minLength: 1
                      type: string
                    state:
                      description: What a person decided.
                      enum:
                        - approved
                        - rejected
                      type: string
                  required:
                    - state
                    - reason
                    - openedAt
                  type: object
                kind:
                  description: The kind of the resource that fails.
                  enum:
                    - Skill
                    - SkillChain
                  type: string
                revision:
                  description: The revision that fails.
                  maxLength: 253
                  minLength: 1
                  type: string
                skill:
                  description: Its name.
                  maxLength: 253
                  minLength: 1
                  type: string
              required:
                - kind
                - skill
                - revision
              type: object
            status:
              description: What the controller last observed.
              properties:
                basis:
                  description: A digest of the contract and workload that the proposal was made for.
                  type: string
                diagnosis:
                  description: The cause and its remedy.
                  maxLength: 1024
                  minLength: 1
                  type: string
                failures:
                  description: The last failed calls, oldest first. No payload is kept here.
                  items:
                    properties:
                      at:
                        description: When it failed, by the gateway's clock.
                        type: string
                      code:
                        description: The problem's code.
                        type: string
                      invocation:
                        description: The id of its audit record.
                        type: string
                    required:
                      - invocation
                      - at
                      - code
                    type: object
                  maxItems: 10
                  type: array
                model:
                  description: The model that wrote the diagnosis and proposal, if no rule did.
                  maxLength: 253
                  minLength: 1
                  type: string
                openedAt:
                  description: When the repair last opened.
                  type: string
                proposal:
                  description: What might mend it. Nothing applies this but `skillgate repair approve`.
                  properties:
                    call:
                      description: The id of the skill's maintenance skill, to call once.
                      maxLength: 253
                      minLength: 1
                      type: string
                    patch:
                      description: Merged into the skill's spec.
                      properties:
                        container:
                          description: As in a Skill.
                          properties:
                            resources:
                              description: As in a Pod.
                              properties:
                                limits:
                                  description: As in a Pod.
                                  properties:
                                    memory:
                                      description: The memory limit, such as 512Mi.
                                      maxLength: 32
                                      minLength: 1
                                      type: string
                                  required:
                                    - memory
                                  type: object
                              required:
                                - limits
                              type: object
                          required:
                            - resources
                          type: object
                        maxConcurrency:
                          description: Calls in flight for each gateway replica.
                          maximum: 100000
                          minimum: 1
                          type: integer
                        replicas:
                          description: More pods.
                          maximum: 10000
                          minimum: 1
                          type: integer
                        retry:
                          description: As in a Skill.
                          properties:
                            attempts:
                              description: Tries in all.
                              maximum: 10
                              minimum: 1
                              type: integer
                          required:
                            - attempts
                          type: object
                        sandbox:
                          description: As in a Skill.
                          properties:
                            memoryMb:
                              description: More memory for each call.
                              maximum: 512
                              minimum: 1
                              type: integer
                          required:
                            - memoryMb
                          type: object
                        timeoutMs:
                          description: A longer deadline.
                          maximum: 900000
                          minimum: 1
                          type: integer
                      type: object
                    rollback:
                      description: An earlier revision, whose workload and examples are put back.
                      maxLength: 253
                      minLength: 1
                      type: string
                  type: object
                  x-kubernetes-validations:
                    - message: set exactly one of patch, rollback, call
                      rule: "[has(self.patch), has(self.rollback), has(self.call)].exists_one(x, x)"
                reason:
                  description: The cause, in one word.
                  maxLength: 63
                  minLength: 1
                  type: string
                resolution:
                  description: How the revision stopped failing.
                  enum:
                    - Recovered
                    - Replaced
                  type: string
                state:
                  description: Where the repair stands.
                  enum:
                    - open
                    - approved
                    - rejected
                    - resolved
                  type: string
                summary:
                  description: The proposal, in words.
                  type: string
              required:
                - state
                - openedAt
                - reason
                - diagnosis
                - basis
                - failures
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skills.skillgate.dev
spec:
  group: skillgate.dev
  names:
    categories:
      - skillgate
    kind: Skill
    listKind: SkillList
    plural: skills
    singular: skill
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: .spec.id
          name: Id
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].status
          name: Ready
          type: string
        - jsonPath: .status.examples
          name: Examples
          type: string
        - jsonPath: .status.readyReplicas
          name: Replicas
          type: integer
        - jsonPath: .status.rollout
          name: Rollout
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .status.conditions[?(@.type=="Ready")].message
          name: Message
          priority: 1
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1alpha1
      schema:
        openAPIV3Schema:
          description: A callable service and the contract that it is held to.
          properties:
            metadata:
              properties:
                name:
                  maxLength: 178
                  type: string
              type: object
            spec:
              description: A callable service and the contract that it is held to.
              properties:
                actions:
                  additionalProperties:
                    description: The skill that performs the action. An id with at least a major version, or the name of a resource in this
                      namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                  description: When the output names one of these in `action`, its skill is called with the other fields.
                  type: object
                  x-kubernetes-map-type: atomic
                container:
                  description: Runs the skill from an image.
                  properties:
                    args:
                      description: Replaces the image's arguments.
                      items:
                        type: string
                      maxItems: 256
                      type: array
                    command:
                      description: Replaces the image's entry point.
                      items:
                        type: string
                      maxItems: 256
                      type: array
                    env:
                      description: Environment variables, as in a Pod.
                      items:
                        description: One variable.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 256
                      type: array
                    envFrom:
                      description: Sources of variables, as in a Pod.
                      items:
                        description: One source.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 64
                      type: array
                    image:
                      description: The image. It serves POST /invoke and GET /healthz on $PORT.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    port:
                      default: 8080
                      description: The port to listen on, passed as $PORT.
                      maximum: 65535
                      minimum: 1
                      type: integer
                    resources:
                      description: Requests and limits, as in a Pod.
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                    - image
                  type: object
                costEstimate:
                  description: What one call takes from a grant's budget.
                  maximum: 1000000
                  minimum: 0
                  type: number
                dependencies:
                  description: Skills that must be published before this one first is.
                  items:
                    description: One skill. An id with at least a major version, or the name of a resource in this namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxItems: 64
                  type: array
                description:
                  description: What the skill does. Agents choose skills by this text.
                  maxLength: 32768
                  minLength: 1
                  type: string
                displayName:
                  description: A name for people.
                  maxLength: 253
                  minLength: 1
                  type: string
                effects:
                  description: "What a call changes. Default: `write`, or `none` for a sandbox or a chain."
                  enum:
                    - none
                    - idempotent
                    - write
                  type: string
                endpoint:
                  description: Calls a service that is already running.
                  properties:
                    headers:
                      description: Sent with every call.
                      items:
                        properties:
                          name:
                            description: The header name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[A-Za-z0-9_.-]+$
                            type: string
                          secretKeyRef:
                            description: Where the gateway reads the value.
                            properties:
                              key:
                                description: A key of that Secret.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: A Secret in the Skill's namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                              - name
                              - key
                            type: object
                          value:
                            description: A value that is no secret.
                            maxLength: 4096
                            minLength: 1
                            pattern: ^[ -~]+$
                            type: string
                        required:
                          - name
                        type: object
                        x-kubernetes-validations:
                          - message: set exactly one of value, secretKeyRef
                            rule: "[has(self.value), has(self.secretKeyRef)].exists_one(x, x)"
                      maxItems: 32
                      type: array
                    http:
                      description: Calls one operation of the REST API at `url`.
                      properties:
                        body:
                          description: "A template for the body. Default for POST, PUT and PATCH: the input fields that no other template names."
                          nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                        contentType:
                          description: "A JSON media type, `application/x-www-form-urlencoded`, or `none` to send no body. Default: JSON."
                          maxLength: 253
                          minLength: 1
                          type: string
                        headers:
                          additionalProperties:
                            description: A template.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          description: Headers that depend on the input, as templates. One without a value is left out.
                          type: object
                          x-kubernetes-map-type: atomic
                        method:
                          default: GET
                          description: The HTTP method.
                          enum:
                            - GET
                            - POST
                            - PUT
                            - PATCH
                            - DELETE
                          type: string
                        path:
                          description: Added to `url`. Each {{field}} is replaced by that input field, percent-encoded.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        query:
                          additionalProperties:
                            description: A template.
                            nullable: true
                            x-kubernetes-preserve-unknown-fields: true
                          description: Query parameters, as templates. One without a value is left out, and a list repeats its name.
                          type: object
                          x-kubernetes-map-type: atomic
                        separators:
                          additionalProperties:
                            enum:
                              - ","
                              - " "
                              - "|"
                            type: string
                          description: For a query parameter whose list is sent as one value, what joins the items.
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                      x-kubernetes-map-type: atomic
                    mcp:
                      description: Calls a tool of the streamable-HTTP MCP server at `url`, with the input as its arguments.
                      properties:
                        tool:
                          description: The name of the tool on that server.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                        - tool
                      type: object
                    url:
                      description: A Service in this namespace, or a host that the installation allows.
                      maxLength: 2048
                      minLength: 1
                      type: string
                  required:
                    - url
                  type: object
                examples:
                  default: []
                  description: Calls that a revision must pass before it takes traffic.
                  items:
                    properties:
                      input:
                        description: The input to send.
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: Names the example in status.
                        maxLength: 63
                        minLength: 1
                        type: string
                      output:
                        description: The exact output to expect. Without it, any output that meets the contract passes.
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      safe:
                        description: Lets the example run although the skill has effects.
                        type: boolean
                    required:
                      - name
                      - input
                    type: object
                  maxItems: 64
                  type: array
                fallback:
                  description: What to do when the skill fails.
                  properties:
                    skill:
                      description: Called when this skill fails; its answer must meet this skill's contract. An id with at least a major
                        version, or the name of a resource in this namespace.
                      maxLength: 253
                      minLength: 1
                      type: string
                    value:
                      description: Returned inside the error, as the problem's `fallback` member.
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-map-type: atomic
                id:
                  description: domain:verb:noun:vMAJOR[.MINOR[.PATCH]]
                  maxLength: 200
                  pattern: ^([a-z0-9][a-z0-9_-]*:[a-z0-9][a-z0-9_-]*:[a-z0-9][a-z0-9_-]*):v(0|[1-9][0-9]{0,8})(?:\.(0|[1-9][0-9]{0,8})(?:\.(0|[1-9][0-9]{0,8}))?)?$
                  type: string
                inputSchema:
                  description: The JSON Schema that every input must meet. A mapping, or the same as JSON text.
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                knownLimits:
                  description: What the skill does badly or not at all.
                  items:
                    description: One limit.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  maxItems: 64
                  type: array
                maxConcurrency:
                  default: 100
                  description: Calls in flight for each gateway replica. Further calls wait in a bounded queue.
                  maximum: 100000
                  minimum: 1
                  type: integer
                outputSchema:
                  description: The JSON Schema that every output must meet. A mapping, or the same as JSON text.
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                owner:
                  description: Whom to ask about the skill.
                  maxLength: 253
                  minLength: 1
                  type: string
                podTemplate:
                  description: "Merged into the pod template: volumes, service account, tolerations, sidecars."
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-preserve-unknown-fields: true
                replicas:
                  default: 1
                  description: How many pods to run.
                  maximum: 10000
                  minimum: 0
                  type: integer
                requiredPermissions:
                  default: []
                  description: A caller must hold all of these.
                  items:
                    description: One permission.
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxItems: 64
                  type: array
                requiresContext:
                  description: Passes on the input's `_context`, cut to the last three turns.
                  type: boolean
                retry:
                  description: Repeats a failed call inside its deadline. A write is repeated only if it did not run.
                  properties:
                    attempts:
                      description: Tries in all, the first included.
                      maximum: 10
                      minimum: 1
                      type: integer
                  required:
                    - attempts
                  type: object
                rollout:
                  description: Moves calls to a proven revision in steps, and back if it fails them.
                  properties:
                    deadlineSeconds:
                      default: 600
                      description: Aborts when the steps take longer.
                      maximum: 2592000
                      minimum: 1
                      type: integer
                    maxFailureRate:
                      default: 0.02
                      description: Aborts when more of the calls in a step fail. Bad outputs and failed hooks count as failures.
                      maximum: 1
                      minimum: 0
                      type: number
                    steps:
                      description: After the last step, the new revision takes every call.
                      items:
                        properties:
                          minCalls:
                            default: 50
                            description: The calls that it must answer before the next step.
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          weight:
                            description: The share of calls that the new revision takes, in percent.
                            maximum: 100
                            minimum: 1
                            type: integer
                        required:
                          - weight
                        type: object
                      maxItems: 16
                      minItems: 1
                      type: array
                  required:
                    - steps
                  type: object
                routes:
                  description: The first route that matches sends the call to a substitute, which must meet this skill's contract.
                  items:
                    properties:
                      skill:
                        description: The substitute. An id with at least a major version, or the name of a resource in this namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                      when:
                        description: A condition on `input`.
                        maxLength: 4096
                        minLength: 1
                        type: string
                    required:
                      - when
                      - skill
                    type: object
                  maxItems: 32
                  type: array
                sandbox:
                  description: Runs the skill from source, with no network, files or environment.
                  properties:
                    memoryMb:
                      default: 5
                      description: The memory that one call may use.
                      maximum: 512
                      minimum: 1
                      type: integer
                    source:
                      description: A JavaScript or TypeScript module whose default export maps input to output.
                      maxLength: 65536
                      minLength: 1
                      type: string
                  required:
                    - source
                  type: object
                scaleToZero:
                  description: Stops the pods of an idle skill. The next call waits, and wakes it.
                  properties:
                    idleSeconds:
                      default: 300
                      description: How long the skill must go without a call.
                      maximum: 2592000
                      minimum: 1
                      type: integer
                    wakeSeconds:
                      default: 60
                      description: How long a call waits for a pod, on top of its timeout.
                      maximum: 900
                      minimum: 1
                      type: integer
                  type: object
                  x-kubernetes-map-type: atomic
                state:
                  default: active
                  description: "`deprecated` stays callable and is flagged in a header."
                  enum:
                    - active
                    - deprecated
                    - disabled
                  type: string
                timeoutMs:
                  description: "The deadline of a call. Default: 10000, or 200 for a sandbox."
                  maximum: 900000
                  minimum: 1
                  type: integer
                unknownFields:
                  default: reject
                  description: What to do with top-level input keys that the schema does not declare.
                  enum:
                    - reject
                    - allow
                  type: string
                verificationHooks:
                  default: []
                  description: Checks that every output must pass.
                  items:
                    properties:
                      debug:
                        description: Records the values that the expression saw.
                        type: boolean
                      errorMessage:
                        description: What the caller is told when the check fails.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      expression:
                        description: Must be true. `$` is the output (for `skill`, that of the checking skill) and `input` the input.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      input:
                        description: "The checking skill's input: a template over `input` and `output`. Default: the output."
                        nullable: true
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: Names the check in errors and audit records.
                        maxLength: 63
                        minLength: 1
                        type: string
                      skill:
                        description: The checking skill. An id with at least a major version, or the name of a resource in this namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                      type:
                        default: jsonpath
                        description: "`jsonpath` checks the output itself; `skill` asks another skill."
                        enum:
                          - jsonpath
                          - skill
                        type: string
                    required:
                      - name
                      - expression
                    type: object
                  maxItems: 32
                  type: array
              required:
                - id
                - inputSchema
                - outputSchema
                - description
              type: object
              x-kubernetes-validations:
                - message: set exactly one of container, sandbox, endpoint
                  rule: "[has(self.container), has(self.sandbox), has(self.endpoint)].exists_one(x, x)"
            status:
              default:
                observedGeneration: -1
              description: What the controller last observed.
              properties:
                candidateRevision:
                  description: The revision that is being proven.
                  type: string
                conditions:
                  description: Ready=True means that the current spec is published.
                  items:
                    properties:
                      lastTransitionTime:
                        description: When `status` last changed.
                        type: string
                      message:
                        description: The cause and its remedy.
                        type: string
                      observedGeneration:
                        description: The generation that the condition describes.
                        type: integer
                      reason:
                        description: The cause, in one word.
                        type: string
                      status:
                        description: Whether the condition holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        type: string
                      type:
                        description: Ready, Reconciling, Stalled, or a warning.
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    type: object
                  type: array
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                examples:
                  description: Examples passed, out of all.
                  type: string
                imageDigest:
                  description: The image that passed the examples.
                  type: string
                observedGeneration:
                  default: -1
                  description: The generation that the controller last acted on.
                  type: integer
                readyReplicas:
                  description: Those that are ready.
                  type: integer
                replicas:
                  description: Pods of the serving revision.
                  type: integer
                rollout:
                  description: The candidate's step out of all, and its share of calls or `aborted`.
                  type: string
                selector:
                  description: Selects the skill's pods, for autoscalers.
                  type: string
                servingRevision:
                  description: The proven revision that takes calls.
                  type: string
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        scale:
          labelSelectorPath: .status.selector
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
        status: {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate:skillgate:controller
rules:
  - apiGroups:
      - skillgate.dev
    resources:
      - skills
      - skillchains
      - skillgrants
    verbs:
      - list
      - watch
  - apiGroups:
      - skillgate.dev
    resources:
      - skills/status
      - skillchains/status
      - skillgrants/status
      - skillrepairs/status
    verbs:
      - patch
  - apiGroups:
      - skillgate.dev
    resources:
      - skillrepairs
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments
      - controllerrevisions
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - networking.k8s.io
    resources:
      - networkpolicies
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
  - apiGroups:
      - events.k8s.io
    resources:
      - events
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate:skillgate:gateway
rules:
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - list
      - watch
  - nonResourceURLs:
      - /.well-known/openid-configuration
      - /openid/v1/jwks
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: skillgate:skillgate:admin
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups:
      - skillgate.dev
    resources:
      - skillgrants
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
      - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: skillgate:skillgate:edit
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups:
      - skillgate.dev
    resources:
      - skills
      - skills/scale
      - skillchains
      - skillrepairs
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
      - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: skillgate:skillgate:view
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups:
      - skillgate.dev
    resources:
      - skills
      - skills/scale
      - skillchains
      - skillrepairs
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate:skillgate:controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: skillgate:skillgate:controller
subjects:
  - kind: ServiceAccount
    name: skillgate-controller
    namespace: skillgate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate:skillgate:gateway
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: skillgate:skillgate:gateway
subjects:
  - kind: ServiceAccount
    name: skillgate-gateway
    namespace: skillgate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate-controller
  namespace: skillgate
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - watch
      - create
      - update
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - list
      - watch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - skillgate-controller
    verbs:
      - get
      - update
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - skillgate-internal
      - skillgate-signing
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate-gateway
  namespace: skillgate
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - skillgate-internal
      - skillgate-signing
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate-controller
  namespace: skillgate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: skillgate-controller
subjects:
  - kind: ServiceAccount
    name: skillgate-controller
    namespace: skillgate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
  name: skillgate-gateway
  namespace: skillgate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: skillgate-gateway
subjects:
  - kind: ServiceAccount
    name: skillgate-gateway
    namespace: skillgate
---
apiVersion: v1
kind: Service
metadata:
  name: skillgate-gateway
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/component: gateway
  ports:
    - name: http
      port: 80
      targetPort: http
      appProtocol: http
---
apiVersion: v1
kind: Service
metadata:
  name: skillgate-gateway-internal
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/component: gateway
  ports:
    - name: internal
      port: 8081
      targetPort: internal
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: skillgate-controller
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: controller
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: skillgate
      app.kubernetes.io/component: controller
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: skillgate
    spec:
      serviceAccountName: skillgate-controller
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: skillgate
              app.kubernetes.io/component: controller
          matchLabelKeys:
            - pod-template-hash
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: skillgate
              app.kubernetes.io/component: controller
          matchLabelKeys:
            - pod-template-hash
      containers:
        - name: controller
          image: skillgate:0.1.0
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          args:
            - controller
            - --namespace=skillgate
            - --log-level=info
            - --metrics-port=9090
            - --image=$(IMAGE)
            - --image-pull-policy=IfNotPresent
          env:
            - name: IMAGE
              value: skillgate:0.1.0
          ports:
            - name: metrics
              containerPort: 9090
          startupProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 192Mi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: skillgate-gateway
  namespace: skillgate
  labels:
    app.kubernetes.io/name: skillgate
    app.kubernetes.io/version: 0.1.0
    app.kubernetes.io/component: gateway
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: skillgate
      app.kubernetes.io/component: gateway
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: gateway
        app.kubernetes.io/name: skillgate
    spec:
      serviceAccountName: skillgate-gateway
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: skillgate
              app.kubernetes.io/component: gateway
          matchLabelKeys:
            - pod-template-hash
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: skillgate
              app.kubernetes.io/component: gateway
          matchLabelKeys:
            - pod-template-hash
      terminationGracePeriodSeconds: 930
      containers:
        - name: gateway
          image: skillgate:0.1.0
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          args:
            - gateway
            - --namespace=skillgate
            - --log-level=info
            - --data=/data
            - --max-input-bytes=4194304
            - --max-output-bytes=16777216
            - --max-depth=100
          ports:
            - name: http
              containerPort: 8080
            - name: internal
              containerPort: 8081
            - name: metrics
              containerPort: 9090
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: skillgate-audit
        - name: tmp
          emptyDir: {}
