# Written by `node scripts/generate-crds.ts` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: skillrepairs.skillgate.dev
  labels:
    app.kubernetes.io/name: skillgate
spec:
  group: skillgate.dev
  scope: Namespaced
  names:
    kind: SkillRepair
    listKind: SkillRepairList
    plural: skillrepairs
    singular: skillrepair
    categories:
      - skillgate
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Skill
          type: string
          jsonPath: .spec.skill
        - name: State
          type: string
          jsonPath: .status.state
        - name: Reason
          type: string
          jsonPath: .status.reason
        - name: Proposal
          type: string
          jsonPath: .status.summary
        - name: Diagnosis
          type: string
          jsonPath: .status.diagnosis
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Why one revision of a skill keeps failing, and what might mend it. The controller creates it.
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
                kind:
                  type: string
                  enum:
                    - Skill
                    - SkillChain
                  description: The kind of the resource that fails.
                skill:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: Its name.
                revision:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: The revision that fails.
                decision:
                  description: A note from `skillgate repair`. Setting it changes no skill.
                  type: object
                  properties:
                    state:
                      type: string
                      enum:
                        - approved
                        - rejected
                      description: What a person decided.
                    reason:
                      type: string
                      minLength: 1
                      maxLength: 63
                      description: The repair's `status.reason` at the time. A decision holds for no other.
                    openedAt:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: Its `status.openedAt` at the time. An approval lapses when the repair opens again.
                  required:
                    - state
                    - reason
                    - openedAt
              required:
                - kind
                - skill
                - revision
              description: Why one revision of a skill keeps failing, and what might mend it. The controller creates it.
            status:
              type: object
              properties:
                state:
                  type: string
                  enum:
                    - open
                    - approved
                    - rejected
                    - resolved
                  description: Where the repair stands.
                resolution:
                  description: How the revision stopped failing.
                  type: string
                  enum:
                    - Recovered
                    - Replaced
                openedAt:
                  type: string
                  description: When the repair last opened.
                reason:
                  type: string
                  minLength: 1
                  maxLength: 63
                  description: The cause, in one word.
                diagnosis:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  description: The cause and its remedy.
                model:
                  type: string
                  minLength: 1
                  maxLength: 253
                  description: The model that wrote the diagnosis and proposal, if no rule did.
                proposal:
                  type: object
                  properties:
                    patch:
                      type: object
                      properties:
                        timeoutMs:
                          type: integer
                          minimum: 1
                          maximum: 900000
                          description: A longer deadline.
                        replicas:
                          type: integer
                          minimum: 1
                          maximum: 10000
                          description: More pods.
                        maxConcurrency:
                          type: integer
                          minimum: 1
                          maximum: 100000
                          description: Calls in flight for each gateway replica.
                        retry:
                          description: As in a Skill.
                          type: object
                          properties:
                            attempts:
                              type: integer
                              minimum: 1
                              maximum: 10
                              description: Tries in all.
                          required:
                            - attempts
                        sandbox:
                          description: As in a Skill.
                          type: object
                          properties:
                            memoryMb:
                              type: integer
                              minimum: 1
                              maximum: 512
                              description: More memory for each call.
                          required:
                            - memoryMb
                        container:
                          description: As in a Skill.
                          type: object
                          properties:
                            resources:
                              type: object
                              properties:
                                limits:
                                  type: object
                                  properties:
                                    memory:
                                      type: string
                                      minLength: 1
                                      maxLength: 32
                                      description: The memory limit, such as 512Mi.
                                  required:
                                    - memory
                                  description: As in a Pod.
                              required:
                                - limits
                              description: As in a Pod.
                          required:
                            - resources
                      description: Merged into the skill's spec.
                    rollback:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: An earlier revision, whose workload and examples are put back.
                    call:
                      type: string
                      minLength: 1
                      maxLength: 253
                      description: The id of the skill's maintenance skill, to call once.
                  description: What might mend it. Nothing applies this but `skillgate repair approve`.
                  x-kubernetes-validations:
                    - rule: "[has(self.patch), has(self.rollback), has(self.call)].exists_one(x, x)"
                      message: set exactly one of patch, rollback, call
                summary:
                  description: The proposal, in words.
                  type: string
                basis:
                  type: string
                  description: A digest of the contract and workload that the proposal was made for.
                failures:
                  maxItems: 10
                  type: array
                  items:
                    type: object
                    properties:
                      invocation:
                        type: string
                        description: The id of its audit record.
                      at:
                        type: string
                        description: When it failed, by the gateway's clock.
                      code:
                        type: string
                        description: The problem's code.
                    required:
                      - invocation
                      - at
                      - code
                  description: The last failed calls, oldest first. No payload is kept here.
              required:
                - state
                - openedAt
                - reason
                - diagnosis
                - basis
                - failures
              description: What the controller last observed.
