apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
  namespace: default
spec:
  engine: Postgres
  replicas: 3
  storage:
    size: 20Gi
  resources:
    requests:
      cpu: 500m
      memory: 2Gi
  backup:
    type: S3
    bucket: orders-backups
    secretName: orders-s3
