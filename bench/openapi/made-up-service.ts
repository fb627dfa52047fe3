const OPERATIONS_PER_SCHEMA = 4;

const ref = (at: number): object => ({ $ref: `#/components/schemas/Thing${at}` });

/** A description whose schemas refer to each other in cycles, as those of large services do. */
export function madeUpService(operations: number): string {
  const count = operations / OPERATIONS_PER_SCHEMA;
  const words = (at: number): string => `Changes thing ${at}, and ${'says at some length what that does. '.repeat(8)}`;
  const schemaAt = (at: number): [string, object] => {
    const fields = Array.from({ length: 8 }, (_, field): [string, object] => [
      `field${field}`,
      { type: 'string', description: words(field) },
    ]);
    const family = at - (at % 3);
    return [
      `Thing${at}`,
      {
        type: 'object',
        properties: { ...Object.fromEntries(fields), parent: ref(family), next: ref(Math.min(family + 2, count - 1)) },
      },
    ];
  };
  const pathAt = (at: number): [string, object] => [
    `/things${at}/{id}`,
    {
      post: {
        operationId: `change${at}`,
        description: words(at),
        requestBody: { content: { 'application/json': { schema: ref(at % count) } } },
      },
    },
  ];
  return JSON.stringify({
    openapi: '3.0.3',
    info: { title: 'Made up', version: '1' },
    paths: Object.fromEntries(Array.from({ length: operations }, (_, at) => pathAt(at))),
    components: { schemas: Object.fromEntries(Array.from({ length: count }, (_, at) => schemaAt(at))) },
  });
}
