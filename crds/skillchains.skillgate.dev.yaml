# Written by `node scripts/generate-crds.ts` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: skillchains.skillgate.dev
  labels:
    app.kubernetes.io/name: skillgate
spec:
  group: skillgate.dev
  scope: Namespaced
  names:
    kind: SkillChain
    listKind: SkillChainList
    plural: skillchains
    singular: skillchain
    categories:
      - skillgate
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Id
          type: string
          jsonPath: .spec.id
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Examples
          type: string
          jsonPath: .status.examples
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Several skills that are called, listed and audited as one.
          required:
            - spec
          properties:
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 178
            spec:
              type: object
              properties:
                id:
                  type: string
                  maxLength: 200
                  pattern: ^([a-z0-9][a-z0-9_-]*:[a-z0-9][a-z0-9_-]*:[a-z0-9][a-z0-9_-]*):v(0|[1-9][0-9]{0,8})(?:\.(0|[1-9][0-9]{0,8})(?:\.(0|[1-9][0-9]{0,8}))?)?$
                  description: domain:verb:noun:vMAJOR[.MINOR[.PATCH]]
                inputSchema:
                  description: The JSON Schema that every input must meet. A mapping, or the same as JSON text.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                outputSchema:
                  description: The JSON Schema that every output must meet. A mapping, or the same as JSON text.
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                unknownFields:
                  default: reject
                  description: What to do with top-level input keys that the schema does not declare.
                  type: string
                  enum:
                    - reject
                    - allow
                timeoutMs:
                  type: integer
                  minimum: 1
                  maximum: 900000
                  description: "The deadline of a call. Default: 10000, or 200 for a sandbox."
                effects:
                  description: "What a call changes. Default: `write`, or `none` for a sandbox or a chain."
                  type: string
                  enum:
                    - none
                    - idempotent
                    - write
                verificationHooks:
                  default: []
                  description: Checks that every output must pass.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: Names the check in errors and audit records.
                      type:
                        default: jsonpath
                        description: "`jsonpath` checks the output itself; `skill` asks another skill."
                        type: string
                        enum:
                          - jsonpath
                          - skill
                      expression:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: Must be true. `$` is the output (for `skill`, that of the checking skill) and `input` the input.
                      skill:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The checking skill. An id with at least a major version, or the name of a resource in this namespace.
                      input:
                        description: "The checking skill's input: a template over `input` and `output`. Default: the output."
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      errorMessage:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: What the caller is told when the check fails.
                      debug:
                        description: Records the values that the expression saw.
                        type: boolean
                    required:
                      - name
                      - expression
                examples:
                  default: []
                  description: Calls that a revision must pass before it takes traffic.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: Names the example in status.
                      input:
                        description: The input to send.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      output:
                        description: The exact output to expect. Without it, any output that meets the contract passes.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      safe:
                        description: Lets the example run although the skill has effects.
                        type: boolean
                    required:
                      - name
                      - input
                fallback:
                  description: What to do when the skill fails.
                  type: object
                  properties:
                    skill:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Called when this skill fails; its answer must meet this skill's contract. An id with at least a major version, or the name of a resource in this namespace.
                    value:
                      description: Returned inside the error, as the problem's `fallback` member.
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                  x-kubernetes-map-type: atomic
                routes:
                  description: The first route that matches sends the call to a substitute, which must meet this skill's contract.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      when:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A condition on `input`.
                      skill:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The substitute. An id with at least a major version, or the name of a resource in this namespace.
                    required:
                      - when
                      - skill
                requiresContext:
                  description: Passes on the input's `_context`, cut to the last three turns.
                  type: boolean
                actions:
                  description: When the output names one of these in `action`, its skill is called with the other fields.
                  type: object
                  additionalProperties:
                    type: string
                    minLength: 1
                    maxLength: 253
                    description: The skill that performs the action. An id with at least a major version, or the name of a resource in this namespace.
                  x-kubernetes-map-type: atomic
                description:
                  type: string
                  minLength: 1
                  maxLength: 32768
                  description: What the skill does. Agents choose skills by this text.
                displayName:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: A name for people.
                owner:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: Whom to ask about the skill.
                knownLimits:
                  description: What the skill does badly or not at all.
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    description: One limit.
                state:
                  default: active
                  description: "`deprecated` stays callable and is flagged in a header."
                  type: string
                  enum:
                    - active
                    - deprecated
                    - disabled
                requiredPermissions:
                  default: []
                  description: A caller must hold all of these.
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                    description: One permission.
                maxConcurrency:
                  default: 100
                  type: integer
                  minimum: 1
                  maximum: 100000
                  description: Calls in flight for each gateway replica. Further calls wait in a bounded queue.
                retry:
                  description: Repeats a failed call inside its deadline. A write is repeated only if it did not run.
                  type: object
                  properties:
                    attempts:
                      type: integer
                      minimum: 1
                      maximum: 10
                      description: Tries in all, the first included.
                  required:
                    - attempts
                costEstimate:
                  description: What one call takes from a grant's budget.
                  type: number
                  minimum: 0
                  maximum: 1000000
                dependencies:
                  description: Skills that must be published before this one first is.
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                    description: One skill. An id with at least a major version, or the name of a resource in this namespace.
                steps:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      skill:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The skill to call. An id with at least a major version, or the name of a resource in this namespace.
                      input:
                        description: "Its input: a template in which {{name.path}} reads the chain input or an earlier output. Default: {}."
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      outputAs:
                        type: string
                        minLength: 1
                        maxLength: 63
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                        description: The name by which later templates read the output.
                      when:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: Runs the step only if this is true. It reads `input` and earlier outputs by name.
                      onFailure:
                        default: fail
                        description: With `continue`, a failed step counts as skipped.
                        type: string
                        enum:
                          - fail
                          - continue
                    required:
                      - skill
                  description: The calls to make. Independent steps without effects run in parallel.
                output:
                  description: "A template for the chain's output. Default: the last step's output."
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
              required:
                - id
                - inputSchema
                - outputSchema
                - description
                - steps
              description: Several skills that are called, listed and audited as one.
            status:
              type: object
              properties:
                observedGeneration:
                  default: -1
                  description: The generation that the controller last acted on.
                  type: integer
                conditions:
                  description: Ready=True means that the current spec is published.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling, Stalled, or a warning.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and its remedy.
                      observedGeneration:
                        description: The generation that the condition describes.
                        type: integer
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                servingRevision:
                  description: The proven revision that takes calls.
                  type: string
                candidateRevision:
                  description: The revision that is being proven.
                  type: string
                examples:
                  description: Examples passed, out of all.
                  type: string
                rollout:
                  description: The candidate's step out of all, and its share of calls or `aborted`.
                  type: string
                imageDigest:
                  description: The image that passed the examples.
                  type: string
                replicas:
                  description: Pods of the serving revision.
                  type: integer
                readyReplicas:
                  description: Those that are ready.
                  type: integer
                selector:
                  description: Selects the skill's pods, for autoscalers.
                  type: string
              description: What the controller last observed.
              default:
                observedGeneration: -1
