import { Body, Delete, Put } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { Conditional, Conditions, Operation, Ref, Resource, SignedIn, type Preconditions } from '@toolway/rest';
import { promptSchema, resourceSchema, type LibraryPrompt, type LibraryResource } from '@toolway/servers';
import { LibraryEditor } from './library.editor.ts';
import { shownServerSchema as result } from './server.schema.ts';

const errors: ErrorCode[] = ['not_found', 'wrong_state', 'precondition_failed'];
const promptForm = promptSchema.omit({ name: true }).meta({ id: 'PromptForm' });
const resourceForm = resourceSchema.omit({ uri: true }).meta({ id: 'ResourceForm' });

/** One prompt or resource of a server of the type `library`. */
@Resource('servers')
export class LibraryController {
  constructor(private readonly library: LibraryEditor) {}

  @Put(':ref/prompts/:name')
  @Conditional()
  @Operation({
    id: 'putPrompt',
    summary: "Add or replace a library's prompt",
    readOnly: ['name'],
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  putPrompt(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Ref('name', "The prompt's name.") name: string,
    @Body({ schema: promptForm }) form: Omit<LibraryPrompt, 'name'>,
    @Conditions() conditions: Preconditions,
  ) {
    return this.library.write(account, ref, { list: 'prompts', key: name, item: { ...form, name } }, conditions);
  }

  @Delete(':ref/prompts/:name')
  @Conditional()
  @Operation({ id: 'deletePrompt', summary: "Remove a library's prompt", permission: 'manage', errors })
  deletePrompt(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Ref('name', "The prompt's name.") name: string,
    @Conditions() conditions: Preconditions,
  ) {
    return this.library.write(account, ref, { list: 'prompts', key: name }, conditions);
  }

  @Put(':ref/resources/:uri')
  @Conditional()
  @Operation({
    id: 'putResource',
    summary: "Add or replace a library's resource",
    readOnly: ['uri'],
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  putResource(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Ref('uri', "The resource's URI, percent-encoded.") uri: string,
    @Body({ schema: resourceForm }) form: Omit<LibraryResource, 'uri'>,
    @Conditions() conditions: Preconditions,
  ) {
    return this.library.write(account, ref, { list: 'resources', key: uri, item: { ...form, uri } }, conditions);
  }

  @Delete(':ref/resources/:uri')
  @Conditional()
  @Operation({ id: 'deleteResource', summary: "Remove a library's resource", permission: 'manage', errors })
  deleteResource(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Ref('uri', "The resource's URI, percent-encoded.") uri: string,
    @Conditions() conditions: Preconditions,
  ) {
    return this.library.write(account, ref, { list: 'resources', key: uri }, conditions);
  }
}
