apiVersion: example.com/v1
kind: Greeting
metadata:
  name: hello
  namespace: default
spec:
  recipient: Ada
  language: Norwegian
  hours: [8, 17]
