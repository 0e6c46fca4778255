# A REST API for the tests.
openapi: 3.0.3
info: { title: Shop, version: '1' }
servers:
  - url: /{base}/
    variables: { base: { default: api } }
security: [{ inQuery: [] }, { inHeader: [] }]
paths:
  /shelves/{shelf}/items:
    parameters:
      - { name: shelf, in: path, required: true, schema: { type: string } }
      - { name: limit, in: query, schema: { type: string } }
    get:
      operationId: listItems
      parameters:
        - { name: limit, in: query, schema: { type: integer, minimum: 0, exclusiveMinimum: true } }
        - { name: tag, in: query, schema: &words { type: array, items: { type: string } } }
        - { name: fields, in: query, explode: false, schema: *words }
        - { name: 'filter[on]', in: query, schema: { type: string, enum: [yes, no] } }
        - { name: page, in: query, schema: { properties: { size: { type: integer } } } }
        - { name: theme, in: cookie, schema: { type: string } }
        - $ref: '#/components/parameters/Tenant'
      responses:
        200:
          description: The items.
          content:
            application/json; charset=utf-8:
              schema: { type: array, items: { $ref: '#/components/schemas/Item' } }
    post:
      operationId: addItem
      requestBody: { required: true, content: &item { application/json: { schema: { $ref: '#/components/schemas/Item' } } } }
      responses: { 201: { description: The item., content: *item } }
  /items/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer, format: int64 } }]
    delete:
      deprecated: true
      responses: { 204: { description: Gone. } }
  /report:
    get:
      operationId: getReport
      responses: { 200: { description: A table., content: { text/csv: {} } } }
  /subscribe:
    post:
      operationId: subscribe
      requestBody: { content: { application/x-www-form-urlencoded: { schema: { type: object } } } }
      responses: { 204: { description: Done. } }
  /photo:
    put:
      requestBody: { content: { multipart/form-data: {} } }
    get:
      parameters: [{ $ref: 'common.yaml#/Size' }]
    delete:
      security: [{ inQuery: [] }]
components:
  parameters:
    Tenant: { name: X-Tenant, in: header, schema: { type: string } }
  securitySchemes:
    inQuery: { type: apiKey, in: query, name: key }
    inHeader: { type: apiKey, in: header, name: X-Key }
  schemas:
    Stored:
      properties: { id: { type: integer, readOnly: true } }
    Item:
      allOf:
        - $ref: '#/components/schemas/Stored'
        - required: [id, name, pin]
          properties:
            name: { type: string, example: key-in-an-example }
            pin: { type: string, writeOnly: true }
            stock: { type: integer, default: 0 }
            size: { type: string, enum: [S, L], nullable: true }
            parent: { allOf: [{ $ref: '#/components/schemas/Item' }], nullable: true }
