# Tells kustomize where a Skill names its image.
images:
  - kind: Skill
    path: spec/container/image
