# Generated from src/api/operations by "npm run generate".
openapi: 3.1.0
info:
  title: dreamd
  version: 0.1.0
  description: A local memory daemon for AI coding agents.
servers:
  - url: http://127.0.0.1:7627
security:
  - token: []
paths:
  /health:
    get:
      operationId: health
      summary: Whether the daemon answers
      security: []
      parameters:
        - name: challenge
          in: query
          description: Any text. The answer then has `pid` and `proof`.
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  ok:
                    type: boolean
                  version:
                    type: string
                  pid:
                    type: integer
                  proof:
                    type: string
                required:
                  - ok
                  - version
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      security: []
      responses:
        "200":
          description: Success
          content:
            application/yaml:
              schema:
                type: string
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /metrics:
    get:
      operationId: metrics
      summary: Latency, queues, dreams and spend, for Prometheus
      responses:
        "200":
          description: Success
          content:
            text/plain:
              schema:
                type: string
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /mcp:
    post:
      operationId: mcp
      summary: MCP over streamable HTTP. The query names the caller's scope
      parameters:
        - name: project
          in: query
          schema:
            type: string
        - name: cwd
          in: query
          schema:
            type: string
        - name: subagent
          in: query
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type:
                - object
                - array
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type:
                  - object
                  - array
            text/event-stream:
              schema:
                type: string
        "400":
          description: An empty or unreadable body
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/RpcAnswer"
                  - $ref: "#/components/schemas/Error"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /rpc:
    post:
      operationId: rpc
      summary: JSON-RPC 2.0. A method is an operationId of this file, with its parameters by name
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type:
                - object
                - array
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/RpcAnswer"
                  - type: array
                    items:
                      $ref: "#/components/schemas/RpcAnswer"
        "204":
          description: Only notifications were sent
        "400":
          description: An empty or unreadable body
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/RpcAnswer"
                  - $ref: "#/components/schemas/Error"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/context:
    get:
      operationId: context.get
      summary: The text that a session should start with
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: goal
          in: query
          description: What the session is about to do. Adds the notes and past messages that match it well.
          required: false
          schema:
            type: string
        - name: budget
          in: query
          description: In tokens of four bytes. By default `context.budget`.
          required: false
          schema:
            type: integer
            minimum: 1
        - name: maxChars
          in: query
          required: false
          schema:
            type: integer
            minimum: 1
        - name: recent
          in: query
          description: Also say where this many past sessions stopped.
          required: false
          schema:
            type: integer
            minimum: 0
            maximum: 100
        - name: session
          in: query
          description: The session that asks, which is never quoted and is not one of the recent ones.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: agent
          in: query
          description: The program that asks. All agents get the same text.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: as
          in: query
          description: Exactly what this agent's hook would give a new session. It takes only a scope.
          required: false
          schema:
            type: string
            enum:
              - claude-code
              - codex
              - gemini
              - cursor
              - opencode
              - copilot
              - pi
        - name: format
          in: query
          description: Over HTTP, `text` answers with the text alone.
          required: false
          schema:
            type: string
            enum:
              - json
              - text
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                  tokens:
                    type: integer
                  included:
                    type: array
                    items:
                      type: string
                  omittedCount:
                    type: integer
                  omitted:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        reason:
                          type: string
                      required:
                        - id
                        - reason
                    description: The first 100.
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - text
                  - tokens
                  - included
                  - omittedCount
                  - omitted
            text/plain:
              schema:
                type: string
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    post:
      operationId: context.get.post
      summary: The text that a session should start with
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                only:
                  description: Only the project's notes, or only the user's.
                  type: string
                  enum:
                    - project
                    - user
                goal:
                  description: What the session is about to do. Adds the notes and past messages that match it well.
                  type: string
                budget:
                  description: In tokens of four bytes. By default `context.budget`.
                  type: integer
                  minimum: 1
                maxChars:
                  type: integer
                  minimum: 1
                recent:
                  description: Also say where this many past sessions stopped.
                  type: integer
                  minimum: 0
                  maximum: 100
                session:
                  description: The session that asks, which is never quoted and is not one of the recent ones.
                  type: string
                  maxLength: 512
                  pattern: \S
                agent:
                  description: The program that asks. All agents get the same text.
                  type: string
                  maxLength: 512
                  pattern: \S
                as:
                  description: Exactly what this agent's hook would give a new session. It takes only a scope.
                  type: string
                  enum:
                    - claude-code
                    - codex
                    - gemini
                    - cursor
                    - opencode
                    - copilot
                    - pi
                format:
                  description: Over HTTP, `text` answers with the text alone.
                  type: string
                  enum:
                    - json
                    - text
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                  tokens:
                    type: integer
                  included:
                    type: array
                    items:
                      type: string
                  omittedCount:
                    type: integer
                  omitted:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        reason:
                          type: string
                      required:
                        - id
                        - reason
                    description: The first 100.
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - text
                  - tokens
                  - included
                  - omittedCount
                  - omitted
            text/plain:
              schema:
                type: string
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/search:
    get:
      operationId: search
      summary: Search notes, wiki pages and messages
      parameters:
        - name: q
          in: query
          description: Any text. None of it is syntax.
          required: true
          schema:
            type: string
            pattern: \S
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: in
          in: query
          required: false
          schema:
            default: all
            type: string
            enum:
              - all
              - memories
              - transcripts
        - name: limit
          in: query
          required: false
          schema:
            default: 10
            type: integer
            minimum: 1
            maximum: 200
        - name: since
          in: query
          required: false
          schema:
            type: string
        - name: until
          in: query
          description: A date alone takes in all of that day.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  hits:
                    type: array
                    items:
                      type: object
                      properties:
                        kind:
                          type: string
                          enum:
                            - memory
                            - page
                            - message
                        id:
                          type: string
                        session:
                          type: string
                        project:
                          type:
                            - string
                            - "null"
                        timestamp:
                          type: string
                        origin:
                          description: Who wrote a message.
                          type: string
                          enum:
                            - human
                            - assistant
                            - tool
                            - harness
                        speaker:
                          description: Their name, if the transcript gives one.
                          type:
                            - string
                            - "null"
                        text:
                          type: string
                        copies:
                          description: How many other candidates had the same text, and were left out.
                          type: integer
                        score:
                          type: number
                      required:
                        - kind
                        - id
                        - project
                        - text
                        - score
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - hits
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    post:
      operationId: search.post
      summary: Search notes, wiki pages and messages
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                q:
                  type: string
                  pattern: \S
                  description: Any text. None of it is syntax.
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                only:
                  description: Only the project's notes, or only the user's.
                  type: string
                  enum:
                    - project
                    - user
                in:
                  default: all
                  type: string
                  enum:
                    - all
                    - memories
                    - transcripts
                limit:
                  default: 10
                  type: integer
                  minimum: 1
                  maximum: 200
                since:
                  type: string
                until:
                  description: A date alone takes in all of that day.
                  type: string
              required:
                - q
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  hits:
                    type: array
                    items:
                      type: object
                      properties:
                        kind:
                          type: string
                          enum:
                            - memory
                            - page
                            - message
                        id:
                          type: string
                        session:
                          type: string
                        project:
                          type:
                            - string
                            - "null"
                        timestamp:
                          type: string
                        origin:
                          description: Who wrote a message.
                          type: string
                          enum:
                            - human
                            - assistant
                            - tool
                            - harness
                        speaker:
                          description: Their name, if the transcript gives one.
                          type:
                            - string
                            - "null"
                        text:
                          type: string
                        copies:
                          description: How many other candidates had the same text, and were left out.
                          type: integer
                        score:
                          type: number
                      required:
                        - kind
                        - id
                        - project
                        - text
                        - score
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - hits
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/search/hits/{id}:
    get:
      operationId: search.read
      summary: The whole text of a hit
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: session
          in: query
          description: Needed if several sessions have a message with this id.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  kind:
                    type: string
                    enum:
                      - memory
                      - page
                      - message
                  id:
                    type: string
                  session:
                    type: string
                  project:
                    type:
                      - string
                      - "null"
                  timestamp:
                    type: string
                  origin:
                    description: Who wrote a message.
                    type: string
                    enum:
                      - human
                      - assistant
                      - tool
                      - harness
                  speaker:
                    description: Their name, if the transcript gives one.
                    type:
                      - string
                      - "null"
                  text:
                    type: string
                  request:
                    description: What the person typed last before the message.
                    type: object
                    properties:
                      id:
                        type: string
                      session:
                        type: string
                      project:
                        type:
                          - string
                          - "null"
                      timestamp:
                        type: string
                      origin:
                        description: Who wrote a message.
                        type: string
                        enum:
                          - human
                          - assistant
                          - tool
                          - harness
                      speaker:
                        description: Their name, if the transcript gives one.
                        type:
                          - string
                          - "null"
                      text:
                        type: string
                    required:
                      - id
                      - project
                      - text
                  reply:
                    description: The reply that settled that request.
                    type: object
                    properties:
                      id:
                        type: string
                      session:
                        type: string
                      project:
                        type:
                          - string
                          - "null"
                      timestamp:
                        type: string
                      origin:
                        description: Who wrote a message.
                        type: string
                        enum:
                          - human
                          - assistant
                          - tool
                          - harness
                      speaker:
                        description: Their name, if the transcript gives one.
                        type:
                          - string
                          - "null"
                      text:
                        type: string
                    required:
                      - id
                      - project
                      - text
                required:
                  - kind
                  - id
                  - project
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/hooks:
    post:
      operationId: hooks.event
      summary: Tell the daemon of an agent's hook event. It reads the spool, and answers with the text to inject
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                agent:
                  type: string
                  maxLength: 512
                  pattern: \S
                event:
                  type: string
                cwd:
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                session:
                  type: string
                  maxLength: 512
                  pattern: \S
                subagent:
                  type: string
                  maxLength: 512
                  pattern: \S
                subagentId:
                  description: Tells one running sub-agent from another.
                  type: string
                  maxLength: 512
                  pattern: \S
                prompt:
                  type: string
                source:
                  description: Why a session starts. With `resume`, it gets only what has changed.
                  type: string
                tool:
                  description: The call that has just ended.
                  type: object
                  properties:
                    name:
                      type: string
                    input:
                      type: object
                      propertyNames:
                        type: string
                      additionalProperties: {}
                    result:
                      description: As the agent gave it. On an event for failures, the error's text.
                  required:
                    - name
                    - input
                  additionalProperties: false
              required:
                - agent
                - event
                - cwd
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  context:
                    type: string
                  reply:
                    description: What to print, for an agent that does not read `hookSpecificOutput`.
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                required:
                  - context
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/tools/context:
    post:
      operationId: tools.context
      summary: The MCP tool "context". The user's standing rules and this project's notes. Call it at the start if you were
        given none.
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                goal:
                  description: Your task
                  type: string
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                    description: For the model.
                required:
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/tools/search:
    post:
      operationId: tools.search
      summary: The MCP tool "search". Search notes and past sessions, for what was decided or tried before.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                q:
                  type: string
                in:
                  type: string
                  enum:
                    - all
                    - memories
                    - transcripts
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
              required:
                - q
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                    description: For the model.
                required:
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/tools/read:
    post:
      operationId: tools.read
      summary: The MCP tool "read". Read a search hit in full. A message needs its session.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                id:
                  type: string
                session:
                  type: string
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
              required:
                - id
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                    description: For the model.
                required:
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/links:
    post:
      operationId: web.link
      summary: A link that signs one browser in to the web page, once
      responses:
        "201":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  path:
                    type: string
                    description: To follow the daemon's URL.
                  expiresAt:
                    type: string
                required:
                  - path
                  - expiresAt
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/status:
    get:
      operationId: status.get
      summary: What the daemon holds, what it is doing, and what needs a person
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  version:
                    type: string
                  engine:
                    type: string
                  sessions:
                    type: object
                    properties:
                      total:
                        type: integer
                      waiting:
                        type: integer
                      failed:
                        type: integer
                    required:
                      - total
                      - waiting
                      - failed
                  backlog:
                    type: object
                    properties:
                      sessions:
                        type: integer
                        description: Of those that wait, the past ones that the model is to read again.
                      heldUpBy:
                        description: Why none of them is being read.
                        type:
                          - string
                          - "null"
                    required:
                      - sessions
                      - heldUpBy
                  memories:
                    type: integer
                  review:
                    type: object
                    properties:
                      suggestions:
                        type: integer
                      pairs:
                        type: integer
                    required:
                      - suggestions
                      - pairs
                  repeats:
                    $ref: "#/components/schemas/Repeats"
                  dream:
                    type: object
                    properties:
                      running:
                        type: boolean
                      last:
                        description: When the last dream that completed ended.
                        type:
                          - string
                          - "null"
                      next:
                        type:
                          - string
                          - "null"
                    required:
                      - running
                      - last
                      - next
                  spend:
                    type: object
                    properties:
                      tokensToday:
                        type: integer
                      dailyTokens:
                        type: integer
                    required:
                      - tokensToday
                      - dailyTokens
                  embeddings:
                    type: object
                    properties:
                      model:
                        description: Null while it is off.
                        type:
                          - string
                          - "null"
                      reranker:
                        type:
                          - string
                          - "null"
                      loaded:
                        type: boolean
                        description: Whether the model is in memory now.
                      waiting:
                        type: integer
                        description: The messages, notes, pages and task records that only their words find as yet.
                      indexed:
                        type: integer
                        description: Those that have their vectors.
                      progress:
                        description: What is being downloaded, installed or loaded.
                        type:
                          - string
                          - "null"
                      heldUpBy:
                        description: Why none of those that wait is being indexed.
                        type:
                          - string
                          - "null"
                    required:
                      - model
                      - reranker
                      - loaded
                      - waiting
                      - indexed
                      - progress
                      - heldUpBy
                  warnings:
                    type: array
                    items:
                      type: string
                required:
                  - version
                  - engine
                  - sessions
                  - backlog
                  - memories
                  - review
                  - repeats
                  - dream
                  - spend
                  - embeddings
                  - warnings
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/deletion/confirm:
    post:
      operationId: deletion.confirm
      summary: End the pause after a mass deletion under memory/
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                action:
                  type: string
                  enum:
                    - restore
                    - forget
                  description: Write the missing files again, or forget them.
              required:
                - action
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  files:
                    type: integer
                required:
                  - files
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects:
    get:
      operationId: projects.list
      summary: The projects that have sessions or notes
      parameters:
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        remote:
                          type:
                            - string
                            - "null"
                        folders:
                          type: array
                          items:
                            type: string
                        sessions:
                          type: integer
                        memories:
                          type: integer
                        formerIds:
                          type: array
                          items:
                            type: string
                          description: Of the projects that were merged into it, or renamed to it.
                        mayBelongTo:
                          anyOf:
                            - type: object
                              properties:
                                project:
                                  type: string
                                reason:
                                  type: string
                              required:
                                - project
                                - reason
                            - type: "null"
                      required:
                        - id
                        - remote
                        - folders
                        - sessions
                        - memories
                        - formerIds
                        - mayBelongTo
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects/find:
    get:
      operationId: projects.find
      summary: The project that a name or a folder stands for
      parameters:
        - name: name
          in: query
          description: An id, or the part of one before its hash.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type:
                      - string
                      - "null"
                  suggestions:
                    type: array
                    items:
                      type: string
                    description: Ids that are like the name.
                required:
                  - id
                  - suggestions
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects/merge:
    post:
      operationId: projects.merge
      summary: Move a project's notes, pages and sessions into another. Its id stays as a second name
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                from:
                  type: string
                  maxLength: 512
                  pattern: \S
                  description: An id, or the part of one before its hash.
                to:
                  type: string
                  maxLength: 512
                  pattern: \S
                  description: An id, or the part of one before its hash.
              required:
                - from
                - to
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MovedProject"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects/rename:
    post:
      operationId: projects.rename
      summary: Give a project another id. The old one stays as a second name
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                from:
                  type: string
                  maxLength: 512
                  pattern: \S
                  description: An id, or the part of one before its hash.
                to:
                  type: string
                  maxLength: 512
                  pattern: \S
              required:
                - from
                - to
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MovedProject"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects/undo:
    post:
      operationId: projects.undo
      summary: Undo a merge or a rename. What has arrived since stays where it is
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                id:
                  type: string
                  maxLength: 512
                  pattern: \S
                  description: The id that was merged away, or renamed.
              required:
                - id
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MovedProject"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects/keep:
    post:
      operationId: projects.keep
      summary: Say that a project belongs to no other, which ends the warning that it may
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                id:
                  type: string
                  maxLength: 512
                  pattern: \S
                  description: An id, or the part of one before its hash.
              required:
                - id
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                required:
                  - id
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/projects/moved-folders:
    post:
      operationId: projects.mapFolder
      summary: Say where a folder is now. From then on, a transcript that names a path under the old one finds the new
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                from:
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                to:
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
              required:
                - from
                - to
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties: {}
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/transcripts:
    post:
      operationId: transcripts.post
      summary: "Store a transcript: an agent's own file, or dreamd's form"
      parameters:
        - name: session
          in: query
          description: The session's id. By default the file's own, else one made from its opening.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: The sub-agent that owns what is learned.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: agent
          in: query
          description: The program that held the conversation.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: ended
          in: query
          description: "The session is over: extract now."
          required: false
          schema:
            type: boolean
        - name: extract
          in: query
          description: "`false` stores the session for search only."
          required: false
          schema:
            type: boolean
        - name: defaultCwd
          in: query
          description: Stands in for `cwd` if neither the caller nor the file names a project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: format
          in: query
          description: By default it is detected from the content.
          required: false
          schema:
            type: string
            enum:
              - claude-code
              - codex
              - gemini
              - copilot
              - pi
              - cursor
              - opencode
              - dreamd
              - anthropic
              - openai
              - aider
        - name: history
          in: query
          description: Old history, which rules read even when a model is set.
          required: false
          schema:
            type: boolean
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                session:
                  description: The session's id. By default the file's own, else one made from its opening.
                  type: string
                  maxLength: 512
                  pattern: \S
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: The sub-agent that owns what is learned.
                  type: string
                  maxLength: 512
                  pattern: \S
                agent:
                  description: The program that held the conversation.
                  type: string
                  maxLength: 512
                  pattern: \S
                ended:
                  description: "The session is over: extract now."
                  type: boolean
                extract:
                  description: "`false` stores the session for search only."
                  type: boolean
                messages:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        anyOf:
                          - anyOf:
                              - type: string
                                maxLength: 512
                                pattern: \S
                              - type: number
                          - type: "null"
                      role:
                        type: string
                        enum:
                          - user
                          - assistant
                          - tool
                          - system
                      content:
                        anyOf:
                          - type: string
                          - type: array
                            items: {}
                      speaker:
                        anyOf:
                          - type: string
                            maxLength: 512
                          - type: "null"
                      timestamp:
                        type:
                          - string
                          - number
                          - "null"
                    required:
                      - role
                      - content
              required:
                - messages
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: "An agent's own file: plain, gzip or zstd."
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  session:
                    type: string
                  project:
                    type:
                      - string
                      - "null"
                  format:
                    type: string
                  added:
                    type: integer
                  total:
                    type: integer
                  skipped:
                    type: array
                    items:
                      type: object
                      properties:
                        line:
                          type: integer
                        reason:
                          type: string
                      required:
                        - line
                        - reason
                    description: The first 1,000.
                  skippedCount:
                    type: integer
                  unknown:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: integer
                    description: How many records of each type were not understood.
                  extraction:
                    type: string
                    enum:
                      - waiting
                      - extracting
                      - done
                      - failed
                      - stored
                    description: "`waiting` until the session has been read for notes."
                  hint:
                    description: When that will be.
                    type: string
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - session
                  - project
                  - format
                  - added
                  - total
                  - skipped
                  - skippedCount
                  - unknown
                  - extraction
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions:
    get:
      operationId: sessions.list
      summary: Sessions, newest first
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Session"
                  next:
                    type:
                      - string
                      - "null"
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions/{id}:
    get:
      operationId: sessions.get
      summary: A session, with the receipts of its extractions
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Session"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    delete:
      operationId: sessions.forget
      summary: Erase a session, and what only it supported. This cannot be undone
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  forgotten:
                    type: array
                    items:
                      type: string
                required:
                  - id
                  - forgotten
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions/{id}/messages:
    get:
      operationId: sessions.messages
      summary: A session's messages, in order
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: around
          in: query
          description: Centre the page on this message.
          required: false
          schema:
            type: string
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        role:
                          type: string
                          enum:
                            - user
                            - assistant
                            - tool
                            - system
                        origin:
                          type: string
                          enum:
                            - human
                            - assistant
                            - tool
                            - harness
                        speaker:
                          type:
                            - string
                            - "null"
                        rewound:
                          description: The person took it back, so it teaches nothing.
                          type: boolean
                          const: true
                        text:
                          type: string
                          description: Empty once retention has removed it.
                        timestamp:
                          type: string
                        calls:
                          description: The tool calls in it. Their input is in `text`.
                          type: array
                          items:
                            type: object
                            properties:
                              id:
                                type: string
                              name:
                                type: string
                            required:
                              - name
                        results:
                          description: The tool results in it, each with the id of its call.
                          type: array
                          items:
                            type: object
                            properties:
                              call:
                                type: string
                              failed:
                                type: boolean
                            required:
                              - failed
                      required:
                        - id
                        - role
                        - origin
                        - speaker
                        - text
                        - timestamp
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions/{id}/extract:
    post:
      operationId: sessions.extract
      summary: Read what is unread in a session now
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Receipt"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/memories:
    get:
      operationId: memories.list
      summary: Notes, newest first
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: type
          in: query
          required: false
          schema:
            type: string
            enum:
              - user
              - feedback
              - project
              - reference
        - name: state
          in: query
          required: false
          schema:
            type: string
            enum:
              - active
              - stale
              - pending
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Memory"
                  next:
                    type:
                      - string
                      - "null"
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    post:
      operationId: memories.create
      summary: Write a note. With no scope it is the user's
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                body:
                  type: string
                type:
                  type: string
                  enum:
                    - user
                    - feedback
                    - project
                    - reference
                name:
                  type: string
                  maxLength: 1000
                  pattern: \S
                description:
                  type: string
                  maxLength: 1000
                  pattern: \S
                pinned:
                  type: boolean
                shared:
                  description: A project note that is shared goes to the team.
                  type: boolean
                cues:
                  description: Other words that one would search for it with.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                when:
                  description: The situation in which it applies. Null removes it.
                  anyOf:
                    - type: string
                      maxLength: 1000
                      pattern: \S
                    - type: "null"
                paths:
                  description: Globs of the files that it is about.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                commands:
                  description: How the commands open that it is about.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                errors:
                  description: Text of the errors that it explains.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                quote:
                  description: Becomes its evidence if a person typed it in a stored session of the scope.
                  type: string
                  maxLength: 4096
                idempotencyKey:
                  description: A second call with the same key gives the note of the first.
                  type: string
                  maxLength: 1000
                  pattern: \S
              required:
                - body
              additionalProperties: false
      responses:
        "201":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  project:
                    type:
                      - string
                      - "null"
                  subagent:
                    type:
                      - string
                      - "null"
                  type:
                    type: string
                    enum:
                      - user
                      - feedback
                      - project
                      - reference
                  name:
                    type: string
                  description:
                    type: string
                  body:
                    type: string
                  author:
                    type: string
                    enum:
                      - person
                      - agent
                      - team
                  state:
                    type: string
                    enum:
                      - active
                      - stale
                      - pending
                    description: A pending note waits for review, and no agent sees it.
                  stale:
                    description: Why it is stale.
                    type:
                      - string
                      - "null"
                  pinned:
                    type: boolean
                  shared:
                    type: boolean
                  sharedBy:
                    description: The author of a teammate's note.
                    type:
                      - string
                      - "null"
                  conflictsWith:
                    description: The note that this is another version of. It may be forgotten.
                    type:
                      - string
                      - "null"
                  mayReplace:
                    type: array
                    items:
                      type: string
                    description: Older notes that it may be at odds with. All are served until a person decides.
                  basis:
                    anyOf:
                      - type: string
                        enum:
                          - stated
                          - correction
                          - decision
                          - repeated
                          - possible
                          - accepted
                          - lesson
                      - type: "null"
                    description: Why it was learned. Null for one that was written.
                  when:
                    description: The situation in which it applies.
                    type:
                      - string
                      - "null"
                  paths:
                    type: array
                    items:
                      type: string
                    description: Globs of the files that it is about.
                  commands:
                    type: array
                    items:
                      type: string
                    description: How the commands open that it is about.
                  errors:
                    type: array
                    items:
                      type: string
                    description: Text of the errors that it explains.
                  handWritten:
                    type: boolean
                  cues:
                    type: array
                    items:
                      type: string
                  revision:
                    type: integer
                  timesSaid:
                    type: integer
                    description: In how many sessions a person said it, or an agent met it. At least 1.
                  saidAt:
                    type: string
                  createdAt:
                    type: string
                  updatedAt:
                    type: string
                  path:
                    type: string
                    description: Relative to the home.
                  evidence:
                    type: array
                    items:
                      type: object
                      properties:
                        session:
                          type: string
                        message:
                          type: string
                        quote:
                          type: string
                        at:
                          type: string
                      required:
                        - session
                        - message
                        - quote
                  redacted:
                    description: A secret or private text was taken out of what was sent.
                    type: boolean
                    const: true
                  change:
                    description: Null if it said all that already.
                    type:
                      - string
                      - "null"
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - id
                  - project
                  - subagent
                  - type
                  - name
                  - description
                  - body
                  - author
                  - state
                  - stale
                  - pinned
                  - shared
                  - sharedBy
                  - conflictsWith
                  - mayReplace
                  - basis
                  - when
                  - paths
                  - commands
                  - errors
                  - handWritten
                  - cues
                  - revision
                  - timesSaid
                  - saidAt
                  - createdAt
                  - updatedAt
                  - path
                  - evidence
                  - change
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/memories/{id}:
    get:
      operationId: memories.get
      summary: A note, with the quotes that it rests on
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Memory"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    patch:
      operationId: memories.update
      summary: Change a note, or move it to another scope
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                body:
                  type: string
                type:
                  type: string
                  enum:
                    - user
                    - feedback
                    - project
                    - reference
                name:
                  type: string
                  maxLength: 1000
                  pattern: \S
                description:
                  type: string
                  maxLength: 1000
                  pattern: \S
                pinned:
                  type: boolean
                shared:
                  description: A project note that is shared goes to the team.
                  type: boolean
                cues:
                  description: Other words that one would search for it with.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                when:
                  description: The situation in which it applies. Null removes it.
                  anyOf:
                    - type: string
                      maxLength: 1000
                      pattern: \S
                    - type: "null"
                paths:
                  description: Globs of the files that it is about.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                commands:
                  description: How the commands open that it is about.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                errors:
                  description: Text of the errors that it explains.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 1000
                    pattern: \S
                project:
                  anyOf:
                    - description: The project. Wins over `cwd`.
                      type: string
                      maxLength: 512
                      pattern: \S
                    - type: "null"
                  description: Moves it to this project, or with null to the user's scope.
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  anyOf:
                    - description: A sub-agent, which has notes of its own.
                      type: string
                      maxLength: 512
                      pattern: \S
                    - type: "null"
                state:
                  description: Accepts a note that waits for review.
                  type: string
                  const: active
                ifRevision:
                  description: Refuse with 409 unless this is its revision.
                  anyOf:
                    - type: integer
                    - type: string
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  project:
                    type:
                      - string
                      - "null"
                  subagent:
                    type:
                      - string
                      - "null"
                  type:
                    type: string
                    enum:
                      - user
                      - feedback
                      - project
                      - reference
                  name:
                    type: string
                  description:
                    type: string
                  body:
                    type: string
                  author:
                    type: string
                    enum:
                      - person
                      - agent
                      - team
                  state:
                    type: string
                    enum:
                      - active
                      - stale
                      - pending
                    description: A pending note waits for review, and no agent sees it.
                  stale:
                    description: Why it is stale.
                    type:
                      - string
                      - "null"
                  pinned:
                    type: boolean
                  shared:
                    type: boolean
                  sharedBy:
                    description: The author of a teammate's note.
                    type:
                      - string
                      - "null"
                  conflictsWith:
                    description: The note that this is another version of. It may be forgotten.
                    type:
                      - string
                      - "null"
                  mayReplace:
                    type: array
                    items:
                      type: string
                    description: Older notes that it may be at odds with. All are served until a person decides.
                  basis:
                    anyOf:
                      - type: string
                        enum:
                          - stated
                          - correction
                          - decision
                          - repeated
                          - possible
                          - accepted
                          - lesson
                      - type: "null"
                    description: Why it was learned. Null for one that was written.
                  when:
                    description: The situation in which it applies.
                    type:
                      - string
                      - "null"
                  paths:
                    type: array
                    items:
                      type: string
                    description: Globs of the files that it is about.
                  commands:
                    type: array
                    items:
                      type: string
                    description: How the commands open that it is about.
                  errors:
                    type: array
                    items:
                      type: string
                    description: Text of the errors that it explains.
                  handWritten:
                    type: boolean
                  cues:
                    type: array
                    items:
                      type: string
                  revision:
                    type: integer
                  timesSaid:
                    type: integer
                    description: In how many sessions a person said it, or an agent met it. At least 1.
                  saidAt:
                    type: string
                  createdAt:
                    type: string
                  updatedAt:
                    type: string
                  path:
                    type: string
                    description: Relative to the home.
                  evidence:
                    type: array
                    items:
                      type: object
                      properties:
                        session:
                          type: string
                        message:
                          type: string
                        quote:
                          type: string
                        at:
                          type: string
                      required:
                        - session
                        - message
                        - quote
                  redacted:
                    description: A secret or private text was taken out of what was sent.
                    type: boolean
                    const: true
                  change:
                    description: Null if it said all that already.
                    type:
                      - string
                      - "null"
                required:
                  - id
                  - project
                  - subagent
                  - type
                  - name
                  - description
                  - body
                  - author
                  - state
                  - stale
                  - pinned
                  - shared
                  - sharedBy
                  - conflictsWith
                  - mayReplace
                  - basis
                  - when
                  - paths
                  - commands
                  - errors
                  - handWritten
                  - cues
                  - revision
                  - timesSaid
                  - saidAt
                  - createdAt
                  - updatedAt
                  - path
                  - evidence
                  - change
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    delete:
      operationId: memories.forget
      summary: Forget a note, so that old transcripts cannot teach it again
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: purge
          in: query
          description: Also erase its text from the journal, for good. Works on a note that is already forgotten.
          required: false
          schema:
            default: false
            type: boolean
        - name: ifRevision
          in: query
          description: Refuse with 409 unless this is its revision.
          required: false
          schema:
            anyOf:
              - type: integer
              - type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  change:
                    type:
                      - string
                      - "null"
                  quotedIn:
                    description: "After a purge: the sessions whose transcripts still hold its quotes."
                    type: array
                    items:
                      type: string
                required:
                  - id
                  - change
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/review:
    get:
      operationId: review.list
      summary: "What waits for a person, best first: conflicts, doubtful pairs, team notes and suggestions"
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: limit
          in: query
          required: false
          schema:
            type: integer
            minimum: 1
        - name: offset
          in: query
          required: false
          schema:
            default: 0
            type: integer
            minimum: 0
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ReviewItem"
                  offset:
                    type: integer
                  total:
                    type: integer
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - items
                  - offset
                  - total
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/memories/{id}/settle:
    post:
      operationId: memories.settle
      summary: Decide on a note that waits for review
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                ifRevision:
                  description: Refuse with 409 unless this is its revision.
                  anyOf:
                    - type: integer
                    - type: string
                ifOtherRevision:
                  description: Refuse with 409 unless this is the revision of the other note.
                  type: integer
                keep:
                  type: string
                  enum:
                    - this
                    - other
                    - both
                  description: "`this` serves it in place of the other note, if there is one. `other` forgets it. `both` serves both."
              required:
                - keep
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  kept:
                    type: array
                    items:
                      type: string
                  change:
                    type:
                      - string
                      - "null"
                required:
                  - kept
                  - change
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/backlog:
    get:
      operationId: backlog.estimate
      summary: What a model would take to read the past sessions that only rules have read, and a day of work
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  sessions:
                    type: integer
                  tokens:
                    type: integer
                  tokensPerDay:
                    type: integer
                    description: For a day with sessions, dreams included, going by the last month.
                required:
                  - sessions
                  - tokens
                  - tokensPerDay
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    post:
      operationId: backlog.read
      summary: Have the model read those sessions in the background, newest first, under the daily cap
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  sessions:
                    type: integer
                    description: How many were added to the backlog.
                required:
                  - sessions
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/pages:
    get:
      operationId: pages.list
      summary: Wiki pages
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: memory
          in: query
          description: Only the pages that link to this note.
          required: false
          schema:
            type: string
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Page"
                  next:
                    type:
                      - string
                      - "null"
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/pages/{id}:
    get:
      operationId: pages.get
      summary: A wiki page with its links and backlinks, or a task record that a search found
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LinkedPage"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/changes:
    get:
      operationId: changes.list
      summary: The journal, newest first
      parameters:
        - name: memory
          in: query
          description: Only the changes to this note. `maxEdits` leaves its edit out last.
          required: false
          schema:
            type: string
        - name: maxEdits
          in: query
          description: Give at most this many of `edits`.
          required: false
          schema:
            type: integer
            minimum: 0
        - name: skipEdits
          in: query
          description: Leave out this many from the start of `edits`.
          required: false
          schema:
            type: integer
            minimum: 0
        - name: maxPages
          in: query
          description: Give at most this many of `pages`.
          required: false
          schema:
            type: integer
            minimum: 0
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Change"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/changes/{id}:
    get:
      operationId: changes.get
      summary: One changeset
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: maxEdits
          in: query
          description: Give at most this many of `edits`.
          required: false
          schema:
            type: integer
            minimum: 0
        - name: skipEdits
          in: query
          description: Leave out this many from the start of `edits`.
          required: false
          schema:
            type: integer
            minimum: 0
        - name: maxPages
          in: query
          description: Give at most this many of `pages`.
          required: false
          schema:
            type: integer
            minimum: 0
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Change"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/changes/{id}/revert:
    post:
      operationId: changes.revert
      summary: Undo a changeset, or one fact of it. Answers with the changeset that does so
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                memory:
                  description: Undo only what was done to this note.
                  type: string
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Change"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/dreams:
    post:
      operationId: dreams.create
      summary: Dream now, over one scope or over all
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                only:
                  description: Over the user's own notes alone.
                  type: string
                  const: user
                sessions:
                  description: Read only these sessions.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                instructions:
                  description: They steer a model. The rules engine does not read them.
                  type: string
                  maxLength: 4096
                review:
                  default: false
                  description: Propose, and wait for apply or discard.
                  type: boolean
                wait:
                  default: false
                  description: Answer when the dream is over.
                  type: boolean
              additionalProperties: false
      responses:
        "201":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dream"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    get:
      operationId: dreams.list
      summary: Dreams, newest first
      parameters:
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: cursor
          in: query
          description: The `next` of the page before.
          required: false
          schema:
            type: string
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Dream"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/dreams/{id}:
    get:
      operationId: dreams.get
      summary: A dream, with its phases so far
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dream"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/dreams/{id}/cancel:
    post:
      operationId: dreams.cancel
      summary: Stop a pending or running dream, which then changes nothing
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dream"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/dreams/{id}/apply:
    post:
      operationId: dreams.apply
      summary: Apply a dream that waits for review
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dream"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/dreams/{id}/discard:
    post:
      operationId: dreams.discard
      summary: Drop a dream that waits for review. No later dream takes its steps unasked
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dream"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/agents/reload:
    post:
      operationId: agents.reload
      summary: Watch the transcript folders of the agents that are connected now
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  watching:
                    type: array
                    items:
                      type: string
                required:
                  - watching
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/transcripts/import:
    post:
      operationId: transcripts.import
      summary: Read a transcript file from where the last reading stopped. It may be of any size. Of opencode's database, it
        reads the `session`
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                path:
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                  description: A file on the daemon's machine.
                defaultCwd:
                  description: Stands in for `cwd` if neither the caller nor the file names a project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                session:
                  description: The session's id. By default the file's own, else one made from its opening.
                  type: string
                  maxLength: 512
                  pattern: \S
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: The sub-agent that owns what is learned.
                  type: string
                  maxLength: 512
                  pattern: \S
                agent:
                  description: The program that held the conversation.
                  type: string
                  maxLength: 512
                  pattern: \S
                ended:
                  description: "The session is over: extract now."
                  type: boolean
                extract:
                  description: "`false` stores the session for search only."
                  type: boolean
                format:
                  type: string
                  enum:
                    - claude-code
                    - codex
                    - gemini
                    - copilot
                    - pi
                    - cursor
                    - opencode
                    - dreamd
                    - anthropic
                    - openai
                    - aider
                history:
                  default: true
                  type: boolean
                  description: Old history, which rules read even when a model is set.
              required:
                - path
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  session:
                    type:
                      - string
                      - "null"
                  read:
                    anyOf:
                      - type: object
                        properties:
                          session:
                            type: string
                          project:
                            type:
                              - string
                              - "null"
                          format:
                            type: string
                          added:
                            type: integer
                          total:
                            type: integer
                          skipped:
                            type: array
                            items:
                              type: object
                              properties:
                                line:
                                  type: integer
                                reason:
                                  type: string
                              required:
                                - line
                                - reason
                            description: The first 1,000.
                          skippedCount:
                            type: integer
                          unknown:
                            type: object
                            propertyNames:
                              type: string
                            additionalProperties:
                              type: integer
                            description: How many records of each type were not understood.
                        required:
                          - session
                          - project
                          - format
                          - added
                          - total
                          - skipped
                          - skippedCount
                          - unknown
                      - type: "null"
                    description: Null if the file has nothing new.
                required:
                  - session
                  - read
            text/plain:
              schema:
                type: string
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/memories/import:
    post:
      operationId: memories.import
      summary: Copy a Markdown file of Claude Code's or Codex's own memory into notes
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                path:
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                  description: A file on the daemon's machine.
                defaultCwd:
                  description: Stands in for `cwd` if neither the caller nor the file names a project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
              required:
                - path
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  memories:
                    type: integer
                    description: How many notes were written or removed.
                required:
                  - memories
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/tools/remember:
    post:
      operationId: tools.remember
      summary: The MCP tool "remember". Keep a lasting preference, correction or decision. Not task state, nor what the code
        says.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                body:
                  type: string
                  description: The fact, and why
                quote:
                  type: string
                  maxLength: 2000
                type:
                  type: string
                  enum:
                    - user
                    - feedback
                    - project
                    - reference
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
              required:
                - body
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                    description: For the model.
                  id:
                    type:
                      - string
                      - "null"
                required:
                  - text
                  - id
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/tools/forget:
    post:
      operationId: tools.forget
      summary: The MCP tool "forget". Forget a note, by its id from search, when the user asks.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                id:
                  type: string
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
              required:
                - id
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                    description: For the model.
                required:
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/memory-tool:
    post:
      operationId: memoryTool.run
      summary: Run one command of Anthropic's memory tool, within one scope
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                input:
                  oneOf:
                    - type: object
                      properties:
                        command:
                          type: string
                          const: view
                        path:
                          type: string
                          maxLength: 512
                        view_range:
                          anyOf:
                            - minItems: 2
                              maxItems: 2
                              type: array
                              items:
                                type: integer
                            - type: "null"
                      required:
                        - command
                        - path
                    - type: object
                      properties:
                        command:
                          type: string
                          const: create
                        path:
                          type: string
                          maxLength: 512
                        file_text:
                          type: string
                      required:
                        - command
                        - path
                        - file_text
                    - type: object
                      properties:
                        command:
                          type: string
                          const: str_replace
                        path:
                          type: string
                          maxLength: 512
                        old_str:
                          type: string
                          minLength: 1
                        new_str:
                          type:
                            - string
                            - "null"
                      required:
                        - command
                        - path
                        - old_str
                    - type: object
                      properties:
                        command:
                          type: string
                          const: insert
                        path:
                          type: string
                          maxLength: 512
                        insert_line:
                          type: integer
                        insert_text:
                          type: string
                      required:
                        - command
                        - path
                        - insert_line
                        - insert_text
                    - type: object
                      properties:
                        command:
                          type: string
                          const: delete
                        path:
                          type: string
                          maxLength: 512
                      required:
                        - command
                        - path
                    - type: object
                      properties:
                        command:
                          type: string
                          const: rename
                        old_path:
                          type: string
                          maxLength: 512
                        new_path:
                          type: string
                          maxLength: 512
                      required:
                        - command
                        - old_path
                        - new_path
                  description: The input of the tool call.
              required:
                - input
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                    description: For the model.
                required:
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions/{id}/fit:
    post:
      operationId: sessions.fit
      summary: Store a live conversation, and return one that fits its window
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            maxLength: 512
            pattern: \S
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                agent:
                  description: The program that held the conversation.
                  type: string
                  maxLength: 512
                  pattern: \S
                extract:
                  description: "`false` stores the session for search only."
                  type: boolean
                messages:
                  minItems: 1
                  type: array
                  items: {}
                  description: "In the form of the Messages API: the full history, or the last result and what came after it."
                system:
                  description: Counted, never changed.
                  anyOf:
                    - type: string
                    - type: array
                      items: {}
                tools:
                  description: Counted, never changed.
                  type: array
                  items: {}
                window:
                  type: integer
                  minimum: 1
                  description: The model's context window, in tokens.
                keep:
                  description: Indexes of the messages that survive every layer.
                  type: array
                  items:
                    type: integer
                    minimum: 0
                usage:
                  description: The API's `usage` for the messages last returned.
                  anyOf:
                    - type: object
                      properties:
                        input_tokens:
                          anyOf:
                            - type: integer
                              minimum: 0
                            - type: "null"
                        output_tokens:
                          anyOf:
                            - type: integer
                              minimum: 0
                            - type: "null"
                        cache_read_input_tokens:
                          anyOf:
                            - type: integer
                              minimum: 0
                            - type: "null"
                        cache_creation_input_tokens:
                          anyOf:
                            - type: integer
                              minimum: 0
                            - type: "null"
                    - type: "null"
                lastCallAt:
                  description: When the model was last called. By default, the last fit of this session.
                  type:
                    - string
                    - number
                    - "null"
                model:
                  description: The caller's model, so that a summary can share its cache.
                  type: string
                  maxLength: 512
                  pattern: \S
              required:
                - messages
                - window
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  messages:
                    type: array
                    items: {}
                  tokens:
                    type: object
                    properties:
                      before:
                        type: integer
                      after:
                        type: integer
                    required:
                      - before
                      - after
                  applied:
                    type: array
                    items:
                      type: string
                      enum:
                        - persist
                        - micro
                        - note
                        - summary
                        - snip
                  level:
                    type: string
                    enum:
                      - ok
                      - warn
                      - critical
                    description: "Before fitting: `warn` from 60% of the usable window, `critical` from 80%."
                  keep:
                    type: array
                    items:
                      type: integer
                    description: Where the kept messages are in the result.
                  thinkingDropped:
                    type: integer
                    description: How many answers in the result have lost their thinking, which the API would refuse or had no room.
                  contextManagement:
                    description: "For the API's `context_management`, while the cache is warm. It needs the header `anthropic-beta:
                      context-management-2025-06-27`."
                    type: object
                    properties:
                      edits:
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              const: clear_tool_uses_20250919
                            trigger:
                              type: object
                              properties:
                                type:
                                  type: string
                                  const: input_tokens
                                value:
                                  type: integer
                              required:
                                - type
                                - value
                            keep:
                              type: object
                              properties:
                                type:
                                  type: string
                                  const: tool_uses
                                value:
                                  type: integer
                              required:
                                - type
                                - value
                            clear_at_least:
                              type: object
                              properties:
                                type:
                                  type: string
                                  const: input_tokens
                                value:
                                  type: integer
                              required:
                                - type
                                - value
                            exclude_tools:
                              type: array
                              items:
                                type: string
                          required:
                            - type
                            - trigger
                            - keep
                            - clear_at_least
                    required:
                      - edits
                required:
                  - messages
                  - tokens
                  - applied
                  - level
                  - keep
                  - thinkingDropped
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions/{id}/note:
    get:
      operationId: sessions.note
      summary: A session's running note
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                required:
                  - text
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sessions/{id}/tool-results/{toolUseId}:
    get:
      operationId: toolResults.get
      summary: Read a range of a tool result that was persisted
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: toolUseId
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: offset
          in: query
          description: In bytes. A character belongs to the range that holds its first byte.
          required: false
          schema:
            default: 0
            type: integer
            minimum: 0
        - name: length
          in: query
          description: In bytes. By default, to the end.
          required: false
          schema:
            type: integer
            minimum: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                  total:
                    type: integer
                    description: The bytes of the whole result, as redacted.
                  next:
                    anyOf:
                      - type: integer
                      - type: "null"
                    description: The offset at which to go on.
                required:
                  - text
                  - total
                  - next
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sync:
    get:
      operationId: sync.get
      summary: The remotes, and how the last sync with each went
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SyncStatus"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
    post:
      operationId: sync.run
      summary: Sync with every remote now. One that fails has an `error` in its result
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  results:
                    type: array
                    items:
                      $ref: "#/components/schemas/SyncReport"
                  pending:
                    type: integer
                    description: How many notes wait for review.
                required:
                  - results
                  - pending
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sync/remote:
    post:
      operationId: sync.setRemote
      summary: Set the personal remote in config.yaml, or with null remove it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                remote:
                  anyOf:
                    - type: string
                      maxLength: 4096
                    - type: "null"
              required:
                - remote
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SyncStatus"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sync/team:
    post:
      operationId: sync.setTeam
      summary: Set a project's team remote, or with null remove it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                remote:
                  anyOf:
                    - type: string
                      maxLength: 4096
                    - type: "null"
                branch:
                  default: dreamd-team
                  type: string
                  maxLength: 200
                  pattern: ^\w[\w-]*(?:[./]\w[\w-]*)*$
              required:
                - remote
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SyncStatus"
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/sync/link:
    post:
      operationId: sync.link
      summary: Say that two projects are one. The next personal sync moves all of the first into the second
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                to:
                  type: string
                  maxLength: 512
                  pattern: \S
                  description: The id that stays.
              required:
                - to
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  project:
                    type: string
                required:
                  - project
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/context/shared:
    get:
      operationId: context.shared
      summary: A context of the project's shared notes alone, fit to be committed
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: budget
          in: query
          required: false
          schema:
            type: integer
            minimum: 1
        - name: maxChars
          in: query
          required: false
          schema:
            type: integer
            minimum: 1
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  text:
                    type: string
                  included:
                    type: array
                    items:
                      type: string
                  omittedCount:
                    type: integer
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - text
                  - included
                  - omittedCount
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/state:
    get:
      operationId: web.state
      summary: "What the web page polls: whether anything has changed, and what waits for a person"
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  stamp:
                    type: string
                    description: Changes when notes, sessions or dreams do.
                  budget:
                    type: integer
                    description: The setting `context.budget`.
                  notesToReview:
                    type: integer
                  dreamsToReview:
                    type: integer
                required:
                  - stamp
                  - budget
                  - notesToReview
                  - dreamsToReview
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/activity:
    get:
      operationId: web.activity
      summary: Memory size, recalls and token spend by day, in UTC and oldest first
      parameters:
        - name: days
          in: query
          required: false
          schema:
            default: 30
            type: integer
            minimum: 1
            maximum: 366
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  days:
                    type: array
                    items:
                      type: object
                      properties:
                        day:
                          type: string
                        memories:
                          type: integer
                          description: Notes at the end of the day, with those that wait for review.
                        bytes:
                          type: integer
                          description: Of their files.
                        recalls:
                          type: integer
                          description: Contexts, searches and reads. Those of the web page do not count.
                        tokens:
                          type: integer
                          description: Counted against `model.dailyTokens`.
                      required:
                        - day
                        - memories
                        - bytes
                        - recalls
                        - tokens
                required:
                  - days
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/overview:
    get:
      operationId: web.overview
      summary: How much has been read, and how much was learned from it
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  sessions:
                    type: integer
                  messages:
                    type: integer
                  projects:
                    type: integer
                  read:
                    type: integer
                    description: The sessions that extraction is done with. Those stored for search only are in none of these.
                  waiting:
                    type: integer
                  failed:
                    type: integer
                  hasModel:
                    type: boolean
                  memories:
                    type: integer
                    description: Served notes, with the lessons.
                  lessons:
                    type: integer
                  tasks:
                    type: integer
                  toReview:
                    type: integer
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - sessions
                  - messages
                  - projects
                  - read
                  - waiting
                  - failed
                  - hasModel
                  - memories
                  - lessons
                  - tasks
                  - toReview
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/tasks:
    get:
      operationId: web.tasks
      summary: Task records, newest first, or one session's in their order
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: session
          in: query
          required: false
          schema:
            type: string
        - name: id
          in: query
          required: false
          schema:
            type: string
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: offset
          in: query
          required: false
          schema:
            default: 0
            type: integer
            minimum: 0
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/TaskRecord"
                  offset:
                    type: integer
                  total:
                    type: integer
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - items
                  - offset
                  - total
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/memories:
    post:
      operationId: web.memories
      summary: "Notes in brief: the best matches first, or else pinned ones and then the newest"
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                project:
                  description: The project. Wins over `cwd`.
                  type: string
                  maxLength: 512
                  pattern: \S
                cwd:
                  description: A folder from which to find the project.
                  type: string
                  maxLength: 4096
                  pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
                subagent:
                  description: A sub-agent, which has notes of its own.
                  type: string
                  maxLength: 512
                  pattern: \S
                only:
                  description: Only the project's notes, or only the user's.
                  type: string
                  enum:
                    - project
                    - user
                q:
                  type: string
                type:
                  type: string
                  enum:
                    - user
                    - feedback
                    - project
                    - reference
                author:
                  type: string
                  enum:
                    - person
                    - agent
                    - team
                session:
                  description: Only those that quote this session, suggestions too.
                  type: string
                ids:
                  description: Only those of these notes that exist, in this order.
                  type: array
                  items:
                    type: string
                limit:
                  description: Items in a page. A page holds at most 1000.
                  default: 100
                  type: integer
                  minimum: 1
                offset:
                  default: 0
                  type: integer
                  minimum: 0
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/MemoryPreview"
                  offset:
                    type: integer
                  total:
                    type: integer
                  types:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties:
                      type: integer
                    description: How many there are of each type, whatever `type` is.
                required:
                  - items
                  - offset
                  - total
                  - types
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/memories/{id}/outlook:
    get:
      operationId: web.outlook
      summary: Whether the next session will start with a note
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: project
          in: query
          description: Where to look, for a note that applies everywhere.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  fits:
                    type: boolean
                    description: It has room in the context that an agent's hook gets.
                  hasExpired:
                    type: boolean
                    description: Its date has passed, so the next dream retires it.
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - fits
                  - hasExpired
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/sessions:
    get:
      operationId: web.sessions
      summary: Sessions in brief, by when they were last spoken in
      parameters:
        - name: project
          in: query
          description: The project. Wins over `cwd`.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: cwd
          in: query
          description: A folder from which to find the project.
          required: false
          schema:
            type: string
            maxLength: 4096
            pattern: ^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$
        - name: subagent
          in: query
          description: A sub-agent, which has notes of its own.
          required: false
          schema:
            type: string
            maxLength: 512
            pattern: \S
        - name: only
          in: query
          description: Only the project's notes, or only the user's.
          required: false
          schema:
            type: string
            enum:
              - project
              - user
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: offset
          in: query
          required: false
          schema:
            default: 0
            type: integer
            minimum: 0
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        project:
                          type:
                            - string
                            - "null"
                        agent:
                          type:
                            - string
                            - "null"
                        state:
                          type: string
                          enum:
                            - waiting
                            - extracting
                            - done
                            - failed
                            - stored
                        error:
                          type:
                            - string
                            - "null"
                        total:
                          type: integer
                        lastSaidAt:
                          type:
                            - string
                            - "null"
                        opening:
                          description: The start of the first message that a person typed.
                          type:
                            - string
                            - "null"
                        kept:
                          type: integer
                          description: Summed over its receipts, as are `suggested` and `passedOver`.
                        suggested:
                          type: integer
                        passedOver:
                          type: integer
                      required:
                        - id
                        - project
                        - agent
                        - state
                        - error
                        - total
                        - lastSaidAt
                        - opening
                        - kept
                        - suggested
                        - passedOver
                  offset:
                    type: integer
                  total:
                    type: integer
                  warning:
                    description: No project had that name, and another is like it.
                    type: string
                required:
                  - items
                  - offset
                  - total
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/sessions/{id}:
    get:
      operationId: web.transcript
      summary: A session's messages, each with what was kept of it or why it was passed over
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
        - name: show
          in: query
          required: false
          schema:
            default: all
            type: string
            enum:
              - all
              - kept
              - passedOver
        - name: around
          in: query
          description: "Instead of `offset`: start a few messages before this one."
          required: false
          schema:
            type: string
        - name: limit
          in: query
          description: Items in a page. A page holds at most 1000.
          required: false
          schema:
            default: 100
            type: integer
            minimum: 1
        - name: offset
          in: query
          required: false
          schema:
            default: 0
            type: integer
            minimum: 0
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        origin:
                          type: string
                          enum:
                            - human
                            - assistant
                            - tool
                            - harness
                        speaker:
                          type:
                            - string
                            - "null"
                        timestamp:
                          type: string
                        text:
                          type: string
                          description: Its first 4000 characters, or all of it for `around`.
                        length:
                          type: integer
                          description: Of the whole text.
                        isRead:
                          type: boolean
                          description: Whether extraction has read it.
                        kept:
                          type: array
                          items:
                            type: object
                            properties:
                              memory:
                                type: string
                              quote:
                                type: string
                            required:
                              - memory
                              - quote
                          description: The notes that quote it.
                        passedOver:
                          type: array
                          items:
                            type: string
                          description: The reasons that receipts give.
                        sentences:
                          type: array
                          items:
                            type: string
                          description: The person's own sentences in `text` that no note quotes.
                        notKept:
                          type: array
                          items:
                            type: object
                            properties:
                              sentence:
                                type: string
                              outcome:
                                type: string
                                enum:
                                  - unread
                                  - passedOver
                                  - suggested
                                  - replaced
                                  - forgotten
                                  - refused
                                  - expired
                                  - removed
                              reasons:
                                type: array
                                items:
                                  type: string
                                description: Why it was passed over.
                              memory:
                                description: The suggestion, or what replaced its note.
                                $ref: "#/components/schemas/MemoryPreview"
                            required:
                              - sentence
                              - outcome
                              - reasons
                          description: What became of each of `sentences`.
                      required:
                        - id
                        - origin
                        - speaker
                        - timestamp
                        - text
                        - length
                        - isRead
                        - kept
                        - passedOver
                        - sentences
                        - notKept
                  offset:
                    type: integer
                  total:
                    type: integer
                  session:
                    type: object
                    properties:
                      id:
                        type: string
                      project:
                        type:
                          - string
                          - "null"
                      agent:
                        type:
                          - string
                          - "null"
                      state:
                        type: string
                        enum:
                          - waiting
                          - extracting
                          - done
                          - failed
                          - stored
                      error:
                        type:
                          - string
                          - "null"
                      total:
                        type: integer
                      lastSaidAt:
                        type:
                          - string
                          - "null"
                      opening:
                        description: The start of the first message that a person typed.
                        type:
                          - string
                          - "null"
                      kept:
                        type: integer
                        description: Summed over its receipts, as are `suggested` and `passedOver`.
                      suggested:
                        type: integer
                      passedOver:
                        type: integer
                    required:
                      - id
                      - project
                      - agent
                      - state
                      - error
                      - total
                      - lastSaidAt
                      - opening
                      - kept
                      - suggested
                      - passedOver
                required:
                  - items
                  - offset
                  - total
                  - session
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/web/sessions/{id}/keep:
    post:
      operationId: web.keep
      summary: Keep words that a person typed and that extraction passed over, as a note that quotes them
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
            minLength: 1
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                message:
                  type: string
                quote:
                  type: string
              required:
                - message
                - quote
              additionalProperties: false
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  project:
                    type:
                      - string
                      - "null"
                  subagent:
                    type:
                      - string
                      - "null"
                  type:
                    type: string
                    enum:
                      - user
                      - feedback
                      - project
                      - reference
                  text:
                    type: string
                    description: The start of its body.
                  author:
                    type: string
                    enum:
                      - person
                      - agent
                      - team
                  state:
                    type: string
                    enum:
                      - active
                      - stale
                      - pending
                  pinned:
                    type: boolean
                  shared:
                    type: boolean
                  stale:
                    type:
                      - string
                      - "null"
                  saidAt:
                    type: string
                  change:
                    description: Null if it was kept already.
                    type:
                      - string
                      - "null"
                  newer:
                    anyOf:
                      - $ref: "#/components/schemas/MemoryPreview"
                      - type: "null"
                    description: What was said later and is at odds with it. Both are served.
                required:
                  - id
                  - project
                  - subagent
                  - type
                  - text
                  - author
                  - state
                  - pinned
                  - shared
                  - stale
                  - saidAt
                  - change
                  - newer
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/retention/run:
    post:
      operationId: retention.run
      summary: Remove now what the retention settings no longer keep. This cannot be undone
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  messages:
                    type: integer
                  toolResults:
                    type: integer
                required:
                  - messages
                  - toolResults
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
  /v1/search/rebuild:
    post:
      operationId: search.rebuild
      summary: Build the search index again from the stored messages
      responses:
        "200":
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  messages:
                    type: integer
                    description: How many were indexed.
                required:
                  - messages
        4XX:
          description: A refused request
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
        5XX:
          description: A fault of the daemon, its disk or a service that it calls
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
  schemas:
    RpcAnswer:
      anyOf:
        - type: object
          properties:
            jsonrpc:
              type: string
              const: "2.0"
            id:
              type:
                - string
                - number
                - "null"
            result:
              type: object
              properties: {}
              additionalProperties: {}
          required:
            - jsonrpc
            - id
            - result
        - type: object
          properties:
            jsonrpc:
              type: string
              const: "2.0"
            id:
              type:
                - string
                - number
                - "null"
            error:
              type: object
              properties:
                code:
                  type: integer
                message:
                  type: string
                data: {}
              required:
                - code
                - message
          required:
            - jsonrpc
            - id
            - error
    Error:
      type: object
      properties:
        error:
          type: object
          properties:
            code:
              type: string
              enum:
                - invalid_request
                - invalid_json
                - invalid_settings
                - empty_body
                - bad_compression
                - too_deep
                - unauthorized
                - forbidden
                - not_found
                - conflict
                - revision_mismatch
                - dream_locked
                - memory_paused
                - already_running
                - too_large
                - binary_body
                - unknown_format
                - no_messages
                - excluded
                - cannot_fit
                - internal
                - cannot_start
                - model_failed
                - sync_failed
                - unavailable
                - model_unavailable
                - storage_failed
            message:
              type: string
            hint:
              type: string
          required:
            - code
            - message
            - hint
      required:
        - error
    Repeats:
      type: object
      properties:
        weeks:
          type: array
          items:
            type: object
            properties:
              week:
                type: string
                description: Its Monday, in UTC.
              served:
                type: integer
                description: The agent had been given the note.
              unserved:
                type: integer
                description: It had not.
              unknown:
                type: integer
                description: No hook of that session is on record.
            required:
              - week
              - served
              - unserved
              - unknown
          description: The last 8, oldest first.
        memories:
          type: array
          items:
            type: object
            properties:
              id:
                type: string
              project:
                type:
                  - string
                  - "null"
              text:
                type: string
              last:
                type: string
              served:
                type: integer
                description: The agent had been given the note.
              unserved:
                type: integer
                description: It had not.
              unknown:
                type: integer
                description: No hook of that session is on record.
            required:
              - id
              - project
              - text
              - last
              - served
              - unserved
              - unknown
          description: The 10 that were repeated most in those weeks.
      required:
        - weeks
        - memories
      description: How often the person said again what memory already held.
    MovedProject:
      type: object
      properties:
        from:
          type: string
        to:
          type: string
        change:
          description: Null if it had no notes or pages.
          type:
            - string
            - "null"
        memories:
          type: integer
        sessions:
          type: integer
      required:
        - from
        - to
        - change
        - memories
        - sessions
    Session:
      type: object
      properties:
        id:
          type: string
        project:
          type:
            - string
            - "null"
        subagent:
          type:
            - string
            - "null"
        agent:
          type:
            - string
            - "null"
        format:
          type: string
        state:
          type: string
          enum:
            - waiting
            - extracting
            - done
            - failed
            - stored
        error:
          description: Why the last attempt at extraction failed.
          type:
            - string
            - "null"
        total:
          type: integer
        receivedAt:
          type: string
        lastSaidAt:
          type:
            - string
            - "null"
        receipts:
          type: array
          items:
            $ref: "#/components/schemas/Receipt"
          description: Oldest first. A list gives only the newest of each session.
      required:
        - id
        - project
        - subagent
        - agent
        - format
        - state
        - error
        - total
        - receivedAt
        - lastSaidAt
        - receipts
    Receipt:
      type: object
      properties:
        engine:
          type: string
        at:
          type: string
        read:
          type: integer
          description: How many messages.
        kept:
          type: array
          items:
            type: string
        suggested:
          default: []
          description: Notes that wait for review.
          type: array
          items:
            type: string
        forgotten:
          type: array
          items:
            type: string
        rejected:
          type: array
          items:
            type: object
            properties:
              message:
                type: string
              reason:
                type: string
              text:
                description: What was proposed.
                type: string
            required:
              - message
              - reason
        changes:
          type: array
          items:
            type: string
        usage:
          $ref: "#/components/schemas/Usage"
      required:
        - engine
        - at
        - read
        - kept
        - forgotten
        - rejected
        - changes
    Usage:
      type: object
      properties:
        calls:
          type: integer
        inputTokens:
          type: integer
          description: Without those read from the cache or written to it.
        outputTokens:
          type: integer
        cacheReadTokens:
          type: integer
        cacheWriteTokens:
          type: integer
      required:
        - calls
        - inputTokens
        - outputTokens
        - cacheReadTokens
        - cacheWriteTokens
    Memory:
      type: object
      properties:
        id:
          type: string
        project:
          type:
            - string
            - "null"
        subagent:
          type:
            - string
            - "null"
        type:
          type: string
          enum:
            - user
            - feedback
            - project
            - reference
        name:
          type: string
        description:
          type: string
        body:
          type: string
        author:
          type: string
          enum:
            - person
            - agent
            - team
        state:
          type: string
          enum:
            - active
            - stale
            - pending
          description: A pending note waits for review, and no agent sees it.
        stale:
          description: Why it is stale.
          type:
            - string
            - "null"
        pinned:
          type: boolean
        shared:
          type: boolean
        sharedBy:
          description: The author of a teammate's note.
          type:
            - string
            - "null"
        conflictsWith:
          description: The note that this is another version of. It may be forgotten.
          type:
            - string
            - "null"
        mayReplace:
          type: array
          items:
            type: string
          description: Older notes that it may be at odds with. All are served until a person decides.
        basis:
          anyOf:
            - type: string
              enum:
                - stated
                - correction
                - decision
                - repeated
                - possible
                - accepted
                - lesson
            - type: "null"
          description: Why it was learned. Null for one that was written.
        when:
          description: The situation in which it applies.
          type:
            - string
            - "null"
        paths:
          type: array
          items:
            type: string
          description: Globs of the files that it is about.
        commands:
          type: array
          items:
            type: string
          description: How the commands open that it is about.
        errors:
          type: array
          items:
            type: string
          description: Text of the errors that it explains.
        handWritten:
          type: boolean
        cues:
          type: array
          items:
            type: string
        revision:
          type: integer
        timesSaid:
          type: integer
          description: In how many sessions a person said it, or an agent met it. At least 1.
        saidAt:
          type: string
        createdAt:
          type: string
        updatedAt:
          type: string
        path:
          type: string
          description: Relative to the home.
        evidence:
          type: array
          items:
            type: object
            properties:
              session:
                type: string
              message:
                type: string
              quote:
                type: string
              at:
                type: string
            required:
              - session
              - message
              - quote
      required:
        - id
        - project
        - subagent
        - type
        - name
        - description
        - body
        - author
        - state
        - stale
        - pinned
        - shared
        - sharedBy
        - conflictsWith
        - mayReplace
        - basis
        - when
        - paths
        - commands
        - errors
        - handWritten
        - cues
        - revision
        - timesSaid
        - saidAt
        - createdAt
        - updatedAt
        - path
        - evidence
    ReviewItem:
      type: object
      properties:
        kind:
          type: string
          enum:
            - conflict
            - pair
            - repeated
            - team
            - suggestion
            - unconfirmed
          description: "`pair`: two served notes that may be at odds. `repeated`: an agent had it, and the person had to say it
            again. `unconfirmed`: learned by older rules, and still served."
        memory:
          $ref: "#/components/schemas/Memory"
        other:
          anyOf:
            - $ref: "#/components/schemas/Memory"
            - type: "null"
          description: The note that it conflicts with, or may replace.
      required:
        - kind
        - memory
        - other
    Page:
      type: object
      properties:
        id:
          type: string
        project:
          type:
            - string
            - "null"
        subagent:
          type:
            - string
            - "null"
        title:
          type: string
        body:
          type: string
        links:
          type: array
          items:
            type: string
          description: The pages that it links to.
        memories:
          type: array
          items:
            type: string
          description: The notes that it links to.
        path:
          type: string
      required:
        - id
        - project
        - subagent
        - title
        - body
        - links
        - memories
        - path
    LinkedPage:
      type: object
      properties:
        id:
          type: string
        project:
          type:
            - string
            - "null"
        subagent:
          type:
            - string
            - "null"
        title:
          type: string
        body:
          type: string
        links:
          type: array
          items:
            type: string
          description: The pages that it links to.
        memories:
          type: array
          items:
            type: string
          description: The notes that it links to.
        path:
          type: string
        text:
          type: string
          description: "`body` with the words as they were typed, and not escaped for a Markdown file."
        backlinks:
          type: array
          items:
            type: object
            properties:
              id:
                type: string
              title:
                type: string
            required:
              - id
              - title
          description: The pages that link to it.
        targets:
          type: array
          items:
            type: object
            properties:
              text:
                type: string
              kind:
                type: string
                enum:
                  - page
                  - memory
              id:
                type: string
            required:
              - text
              - kind
              - id
          description: Where each working link leads, by its text in `body`.
        sessions:
          type: array
          items:
            type: object
            properties:
              text:
                type: string
              id:
                type: string
            required:
              - text
              - id
          description: The same for links to the sessions whose task records it rests on.
      required:
        - id
        - project
        - subagent
        - title
        - body
        - links
        - memories
        - path
        - text
        - backlinks
        - targets
        - sessions
    Change:
      type: object
      properties:
        id:
          type: string
        at:
          type: string
        cause:
          type: string
          enum:
            - api
            - agent
            - import
            - extract
            - dream
            - hand-edit
            - revert
            - erase
            - sync
        source:
          description: The session, dream or change behind it.
          type:
            - string
            - "null"
        edits:
          type: array
          items:
            type: object
            properties:
              op:
                type: string
                enum:
                  - create
                  - update
                  - move
                  - merge
                  - replace
                  - expire
                  - forget
                  - delete
                  - restore
              path:
                type: string
              before:
                description: The file's text. Null if there was no file, or if the text was purged.
                type:
                  - string
                  - "null"
              after:
                type:
                  - string
                  - "null"
              reverted:
                type: boolean
              purged:
                type: boolean
              memory:
                type: string
              from:
                description: "For a move: its earlier path."
                type: string
              successor:
                description: The note that took its place.
                type: object
                properties:
                  id:
                    type: string
                  text:
                    description: The start of its body, unless that was erased.
                    type:
                      - string
                      - "null"
                required:
                  - id
                  - text
            required:
              - op
              - path
              - before
              - after
              - reverted
              - purged
              - memory
          description: Of notes.
        pages:
          type: array
          items:
            type: object
            properties:
              op:
                type: string
                enum:
                  - create
                  - update
                  - move
                  - merge
                  - replace
                  - expire
                  - forget
                  - delete
                  - restore
              path:
                type: string
              before:
                description: The file's text. Null if there was no file, or if the text was purged.
                type:
                  - string
                  - "null"
              after:
                type:
                  - string
                  - "null"
              reverted:
                type: boolean
              purged:
                type: boolean
            required:
              - op
              - path
              - before
              - after
              - reverted
              - purged
          description: Of wiki pages.
        editCount:
          type: integer
          description: How many notes it changed, whatever `maxEdits` is.
      required:
        - id
        - at
        - cause
        - source
        - edits
        - pages
        - editCount
    Dream:
      type: object
      properties:
        id:
          type: string
        status:
          type: string
          enum:
            - pending
            - running
            - completed
            - failed
            - canceled
        outcome:
          anyOf:
            - type: string
              enum:
                - applied
                - unchanged
                - proposed
                - discarded
            - type: "null"
        trigger:
          type: string
          enum:
            - manual
            - schedule
        scope:
          anyOf:
            - type: object
              properties:
                project:
                  type:
                    - string
                    - "null"
                subagent:
                  type:
                    - string
                    - "null"
              required:
                - project
                - subagent
            - type: "null"
          description: Null is every scope.
        phases:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
                enum:
                  - orient
                  - gather
                  - consolidate
                  - prune
              startedAt:
                type: string
              ms:
                type: integer
              counts:
                type: object
                propertyNames:
                  type: string
                additionalProperties:
                  type: integer
            required:
              - name
              - startedAt
              - ms
              - counts
        extractions:
          type: array
          items:
            type: string
          description: The changesets from the waiting sessions that it read first.
        change:
          description: The changeset that it applied.
          type:
            - string
            - "null"
        proposal:
          anyOf:
            - type: object
              properties:
                edits:
                  type: array
                  items:
                    type: object
                    properties:
                      op:
                        type: string
                        enum:
                          - create
                          - update
                          - move
                          - merge
                          - replace
                          - expire
                          - forget
                          - delete
                          - restore
                      path:
                        type: string
                      before:
                        description: The file's text. Null if there was no file, or if the text was purged.
                        type:
                          - string
                          - "null"
                      after:
                        type:
                          - string
                          - "null"
                      reverted:
                        type: boolean
                      purged:
                        type: boolean
                      memory:
                        type: string
                      from:
                        description: "For a move: its earlier path."
                        type: string
                      successor:
                        description: The note that took its place.
                        type: object
                        properties:
                          id:
                            type: string
                          text:
                            description: The start of its body, unless that was erased.
                            type:
                              - string
                              - "null"
                        required:
                          - id
                          - text
                    required:
                      - op
                      - path
                      - before
                      - after
                      - reverted
                      - purged
                      - memory
                  description: Of notes.
                pages:
                  type: array
                  items:
                    type: object
                    properties:
                      op:
                        type: string
                        enum:
                          - create
                          - update
                          - move
                          - merge
                          - replace
                          - expire
                          - forget
                          - delete
                          - restore
                      path:
                        type: string
                      before:
                        description: The file's text. Null if there was no file, or if the text was purged.
                        type:
                          - string
                          - "null"
                      after:
                        type:
                          - string
                          - "null"
                      reverted:
                        type: boolean
                      purged:
                        type: boolean
                    required:
                      - op
                      - path
                      - before
                      - after
                      - reverted
                      - purged
                  description: Of wiki pages.
              required:
                - edits
                - pages
            - type: "null"
          description: What it would change, while it waits for review.
        guard:
          type: array
          items:
            type: string
          description: Why the guard held it for review.
        skipped:
          type: array
          items:
            type: string
          description: Notes that were edited in the meantime, and so are left alone.
        replacedBy:
          description: "On a proposal that no person discarded: the dream that took its place."
          type: string
        warnings:
          type: array
          items:
            type: string
        usage:
          $ref: "#/components/schemas/Usage"
        error:
          anyOf:
            - type: object
              properties:
                code:
                  type: string
                message:
                  type: string
                hint:
                  type: string
              required:
                - code
                - message
                - hint
            - type: "null"
        createdAt:
          type: string
        finishedAt:
          type:
            - string
            - "null"
      required:
        - id
        - status
        - outcome
        - trigger
        - scope
        - phases
        - extractions
        - change
        - proposal
        - guard
        - skipped
        - warnings
        - usage
        - error
        - createdAt
        - finishedAt
    SyncStatus:
      type: object
      properties:
        remotes:
          type: array
          items:
            type: object
            properties:
              project:
                description: The team's project. Null for personal sync.
                type:
                  - string
                  - "null"
              remote:
                type: string
                description: Without credentials.
              branch:
                type: string
              last:
                anyOf:
                  - $ref: "#/components/schemas/SyncReport"
                  - type: "null"
            required:
              - project
              - remote
              - branch
              - last
        next:
          type:
            - string
            - "null"
        pending:
          type: integer
          description: How many notes wait for review.
      required:
        - remotes
        - next
        - pending
    SyncReport:
      type: object
      properties:
        project:
          description: The team's project. Null for personal sync.
          type:
            - string
            - "null"
        remote:
          type: string
          description: Without credentials.
        at:
          type: string
        received:
          type: integer
        sent:
          type: integer
        changes:
          type: array
          items:
            type: string
          description: The changesets that brought in what was received.
        warnings:
          type: array
          items:
            type: string
        error:
          anyOf:
            - type: object
              properties:
                code:
                  type: string
                message:
                  type: string
                hint:
                  type: string
              required:
                - code
                - message
                - hint
            - type: "null"
      required:
        - project
        - remote
        - at
        - received
        - sent
        - changes
        - warnings
        - error
    TaskRecord:
      type: object
      properties:
        id:
          type: string
        project:
          type:
            - string
            - "null"
        session:
          type: string
        at:
          type: string
          description: When its session ended.
        title:
          type: string
        parts:
          type: array
          items:
            type: object
            properties:
              label:
                type: string
              text:
                type: string
            required:
              - label
              - text
          description: Such as its cause and its outcome.
        message:
          description: The message that its quote is from.
          type:
            - string
            - "null"
      required:
        - id
        - project
        - session
        - at
        - title
        - parts
        - message
    MemoryPreview:
      type: object
      properties:
        id:
          type: string
        project:
          type:
            - string
            - "null"
        subagent:
          type:
            - string
            - "null"
        type:
          type: string
          enum:
            - user
            - feedback
            - project
            - reference
        text:
          type: string
          description: The start of its body.
        author:
          type: string
          enum:
            - person
            - agent
            - team
        state:
          type: string
          enum:
            - active
            - stale
            - pending
        pinned:
          type: boolean
        shared:
          type: boolean
        stale:
          type:
            - string
            - "null"
        saidAt:
          type: string
      required:
        - id
        - project
        - subagent
        - type
        - text
        - author
        - state
        - pinned
        - shared
        - stale
        - saidAt
