apiVersion: v1
kind: Service
metadata:
  name: tokengrid-api
spec:
  selector:
    app.kubernetes.io/name: tokengrid-api
  ports:
    - {name: api, port: 8080, targetPort: http, appProtocol: http}
