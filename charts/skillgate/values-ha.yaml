# A highly available install. Create the Secret first:
#   kubectl -n skillgate create secret generic skillgate-database --from-literal=url=postgres://...
audit:
  postgres:
    existingSecret: skillgate-database
gateway:
  replicas: 2
controller:
  replicas: 2
