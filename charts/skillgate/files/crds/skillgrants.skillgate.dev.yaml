# Written by `node scripts/generate-crds.ts` from src/api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: skillgrants.skillgate.dev
  labels:
    app.kubernetes.io/name: skillgate
spec:
  group: skillgate.dev
  scope: Namespaced
  names:
    kind: SkillGrant
    listKind: SkillGrantList
    plural: skillgrants
    singular: skillgrant
    categories:
      - skillgate
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Skills
          type: string
          jsonPath: .spec.skills
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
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
          description: Lets subjects call skills.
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
                subjects:
                  minItems: 1
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      serviceAccount:
                        description: A Kubernetes ServiceAccount.
                        type: object
                        properties:
                          namespace:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: Its namespace.
                          name:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: Its name.
                        required:
                          - namespace
                          - name
                      issuer:
                        type: string
                        minLength: 1
                        maxLength: 2048
                        description: The OIDC issuer of `subject` or `group`.
                      subject:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: A token's `sub` claim.
                      group:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: One of a token's groups.
                      namespace:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: Lets that namespace's skills refer to these.
                      agent:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: An agent of `skillgate dev`.
                    x-kubernetes-validations:
                      - rule: "[has(self.serviceAccount), has(self.subject), has(self.group), has(self.__namespace__), has(self.agent)].exists_one(x, x)"
                        message: set exactly one of serviceAccount, subject, group, namespace, agent
                      - rule: has(self.issuer) == (has(self.subject) || has(self.group))
                        message: set issuer together with subject or group, and not otherwise
                  description: Who receives the grant.
                skills:
                  minItems: 1
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                    description: An id, a major version or a family, in which * stands for any text.
                  description: The skills that it covers, in this namespace. A grant in Skillgate's namespace reaches all namespaces.
                permissions:
                  default: []
                  description: Permissions held for those skills.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                    description: One permission.
                when:
                  type: string
                  minLength: 1
                  maxLength: 4096
                  description: The grant covers only calls whose `input` makes this true.
                rateLimit:
                  description: Limits each caller, at each gateway replica.
                  type: object
                  properties:
                    perSecond:
                      type: number
                      minimum: 0.001
                      maximum: 1000000
                      description: The sustained rate.
                    burst:
                      type: integer
                      minimum: 1
                      maximum: 1000000
                      description: "Calls allowed at once. Default: one second of the rate."
                  required:
                    - perSecond
                budget:
                  description: Limits the sum of `costEstimate` over each caller's calls, exactly across replicas.
                  type: object
                  properties:
                    perSession:
                      description: For each X-Session-ID.
                      type: number
                      minimum: 0
                      maximum: 1000000000
                    perDay:
                      description: For each UTC day.
                      type: number
                      minimum: 0
                      maximum: 1000000000
                  x-kubernetes-map-type: atomic
                publicKeys:
                  description: Requires X-Request-Signature, made with one of these keys.
                  maxItems: 16
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    description: An Ed25519 public key in PEM form.
              required:
                - subjects
                - skills
              description: Lets subjects call skills.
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
              description: What the controller last observed.
              default:
                observedGeneration: -1
