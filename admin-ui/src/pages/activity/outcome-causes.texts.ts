import type { Call } from '../../api';
import { defineTexts } from '../../core/texts';

/** What each outcome means. The caller's own message is not logged, since it may repeat the call's arguments. */
export const outcomeCauses = defineTexts<Record<Exclude<Call['outcome'], 'ok'>, string>>(
  {
    input_required: 'The server asked the client a question. The call goes on with the answer.',
    cancelled: 'The client cancelled it or went away, or its key was revoked.',
    tool_error: 'The tool ran, and marked its result as an error.',
    error: 'The server answered with an error in place of a result.',
    refused:
      'The hub did not pass it on: the caller reaches nothing of that name, its user has yet to connect the server, or the request was faulty.',
    limited: 'The key, its owner or the server had reached a limit of calls.',
    unavailable: 'No instance of the server could take it, or the instance was lost during the call.',
    timeout: 'The server did not answer within its timeout.',
  },
  {
    input_required: '服务器向客户端提出了问题，得到回答后调用会继续。',
    cancelled: '客户端取消了调用或已断开，或其密钥已被吊销。',
    tool_error: '工具已运行，但将其结果标记为错误。',
    error: '服务器返回了错误，而不是结果。',
    refused: '网关未转发此调用：调用方无法访问该名称、其用户尚未连接该服务器，或请求有误。',
    limited: '密钥、其所有者或服务器已达到调用限额。',
    unavailable: '该服务器没有可接收调用的实例，或实例在调用期间丢失。',
    timeout: '服务器未在超时时限内应答。',
  },
);
