apiVersion: v2
name: orders
description: The Spring Boot app in fixtures/spring, whose image fixtures/build-spring makes.
version: 1.0.0
