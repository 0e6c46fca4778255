# Written by `node scripts/generate-crds.ts` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: skills.skillgate.dev
  labels:
    app.kubernetes.io/name: skillgate
spec:
  group: skillgate.dev
  scope: Namespaced
  names:
    kind: Skill
    listKind: SkillList
    plural: skills
    singular: skill
    categories:
      - skillgate
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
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
        - name: Replicas
          type: integer
          jsonPath: .status.readyReplicas
        - name: Rollout
          type: string
          jsonPath: .status.rollout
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
          description: A callable service and the contract that it is held to.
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
                container:
                  type: object
                  properties:
                    image:
                      type: string
                      minLength: 1
                      maxLength: 1024
                      description: The image. It serves POST /invoke and GET /healthz on $PORT.
                    port:
                      default: 8080
                      type: integer
                      minimum: 1
                      maximum: 65535
                      description: The port to listen on, passed as $PORT.
                    command:
                      description: Replaces the image's entry point.
                      maxItems: 256
                      type: array
                      items:
                        type: string
                    args:
                      description: Replaces the image's arguments.
                      maxItems: 256
                      type: array
                      items:
                        type: string
                    env:
                      description: Environment variables, as in a Pod.
                      maxItems: 256
                      type: array
                      items:
                        description: One variable.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    envFrom:
                      description: Sources of variables, as in a Pod.
                      maxItems: 64
                      type: array
                      items:
                        description: One source.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    resources:
                      description: Requests and limits, as in a Pod.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-map-type: atomic
                  required:
                    - image
                  description: Runs the skill from an image.
                sandbox:
                  type: object
                  properties:
                    source:
                      type: string
                      minLength: 1
                      maxLength: 65536
                      description: A JavaScript or TypeScript module whose default export maps input to output.
                    memoryMb:
                      default: 5
                      type: integer
                      minimum: 1
                      maximum: 512
                      description: The memory that one call may use.
                  required:
                    - source
                  description: Runs the skill from source, with no network, files or environment.
                endpoint:
                  type: object
                  properties:
                    url:
                      type: string
                      minLength: 1
                      maxLength: 2048
                      description: A Service in this namespace, or a host that the installation allows.
                    headers:
                      description: Sent with every call.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            maxLength: 253
                            pattern: ^[A-Za-z0-9_.-]+$
                            description: The header name.
                          value:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            pattern: ^[ -~]+$
                            description: A value that is no secret.
                          secretKeyRef:
                            description: Where the gateway reads the value.
                            type: object
                            properties:
                              name:
                                type: string
                                minLength: 1
                                maxLength: 253
                                description: A Secret in the Skill's namespace.
                              key:
                                type: string
                                minLength: 1
                                maxLength: 253
                                description: A key of that Secret.
                            required:
                              - name
                              - key
                        required:
                          - name
                        x-kubernetes-validations:
                          - rule: "[has(self.value), has(self.secretKeyRef)].exists_one(x, x)"
                            message: set exactly one of value, secretKeyRef
                    mcp:
                      type: object
                      properties:
                        tool:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: The name of the tool on that server.
                      required:
                        - tool
                      description: Calls a tool of the streamable-HTTP MCP server at `url`, with the input as its arguments.
                    http:
                      type: object
                      properties:
                        method:
                          default: GET
                          description: The HTTP method.
                          type: string
                          enum:
                            - GET
                            - POST
                            - PUT
                            - PATCH
                            - DELETE
                        path:
                          type: string
                          minLength: 1
                          maxLength: 2048
                          description: Added to `url`. Each {{field}} is replaced by that input field, percent-encoded.
                        query:
                          description: Query parameters, as templates. One without a value is left out, and a list repeats its name.
                          type: object
                          additionalProperties:
                            description: A template.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          x-kubernetes-map-type: atomic
                        separators:
                          description: For a query parameter whose list is sent as one value, what joins the items.
                          type: object
                          additionalProperties:
                            type: string
                            enum:
                              - ","
                              - " "
                              - "|"
                          x-kubernetes-map-type: atomic
                        headers:
                          description: Headers that depend on the input, as templates. One without a value is left out.
                          type: object
                          additionalProperties:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            description: A template.
                          x-kubernetes-map-type: atomic
                        body:
                          description: "A template for the body. Default for POST, PUT and PATCH: the input fields that no other template names."
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                        contentType:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: "A JSON media type, `application/x-www-form-urlencoded`, or `none` to send no body. Default: JSON."
                      description: Calls one operation of the REST API at `url`.
                      x-kubernetes-map-type: atomic
                  required:
                    - url
                  description: Calls a service that is already running.
                replicas:
                  default: 1
                  type: integer
                  minimum: 0
                  maximum: 10000
                  description: How many pods to run.
                podTemplate:
                  description: "Merged into the pod template: volumes, service account, tolerations, sidecars."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-map-type: atomic
                rollout:
                  type: object
                  properties:
                    steps:
                      minItems: 1
                      maxItems: 16
                      type: array
                      items:
                        type: object
                        properties:
                          weight:
                            type: integer
                            minimum: 1
                            maximum: 100
                            description: The share of calls that the new revision takes, in percent.
                          minCalls:
                            default: 50
                            type: integer
                            minimum: 1
                            maximum: 1000000
                            description: The calls that it must answer before the next step.
                        required:
                          - weight
                      description: After the last step, the new revision takes every call.
                    maxFailureRate:
                      default: 0.02
                      description: Aborts when more of the calls in a step fail. Bad outputs and failed hooks count as failures.
                      type: number
                      minimum: 0
                      maximum: 1
                    deadlineSeconds:
                      default: 600
                      type: integer
                      minimum: 1
                      maximum: 2592000
                      description: Aborts when the steps take longer.
                  required:
                    - steps
                  description: Moves calls to a proven revision in steps, and back if it fails them.
                scaleToZero:
                  type: object
                  properties:
                    idleSeconds:
                      default: 300
                      type: integer
                      minimum: 1
                      maximum: 2592000
                      description: How long the skill must go without a call.
                    wakeSeconds:
                      default: 60
                      type: integer
                      minimum: 1
                      maximum: 900
                      description: How long a call waits for a pod, on top of its timeout.
                  description: Stops the pods of an idle skill. The next call waits, and wakes it.
                  x-kubernetes-map-type: atomic
              required:
                - id
                - inputSchema
                - outputSchema
                - description
              description: A callable service and the contract that it is held to.
              x-kubernetes-validations:
                - rule: "[has(self.container), has(self.sandbox), has(self.endpoint)].exists_one(x, x)"
                  message: set exactly one of container, sandbox, endpoint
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
