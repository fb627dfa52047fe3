/** From what follows `/mcp/`, as the API names an endpoint. */
export const endpointLabel = (path: string): string => (path ? `/mcp/${path}` : '/mcp');

export const endpointPath = (label: string | undefined): string | undefined => label?.replace(/^\/mcp\/?/, '');
