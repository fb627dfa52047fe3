apiVersion: v2
name: toolway
description: An MCP gateway, as replicas on a PostgreSQL server with pgvector
type: application
version: 1.0.0
appVersion: 1.0.0
kubeVersion: '>=1.27.0-0'
keywords: [mcp, gateway]
