# Makes an overlay's `images` also rewrite the image that the controller gives to sandbox pods.
images:
  - kind: Deployment
    path: spec/template/spec/containers[]/env[]/value
