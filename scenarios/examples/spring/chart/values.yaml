# Spring properties, as --name=value with spaces between.
properties: ""
# The preStop hook: a shell command, or else a sleep of so many seconds. 0 is no hook.
hook: ""
sleep: 3
grace: 30
# The seconds that a liveness probe allows. 0 is no probe.
liveness: 0
livenessPath: /actuator/health/liveness
startupProbe: false
# Deploy Nacos, from fixtures/build-registries, and register in it.
nacos: false
# Deploy RabbitMQ, from fixtures/build-rabbitmq.
rabbitmq: false
