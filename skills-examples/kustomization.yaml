# weather/, mail/ and python/ need setting up first: see README.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - access.yaml
  - word-count/word-count.yaml
  - loan-rate/loan-rate.yaml
  - document-report/steps.yaml
  - document-report/chain.yaml
configurations:
  - image-fields.yaml
images:
  - name: skillgate-examples
    newName: skillgate-examples # where you pushed the image
