import { defineTexts } from '../../core/texts';

export const texts = defineTexts(
  {
    heading: 'A client asks for access',
    vouched: {
      preset: 'An admin of this hub has registered it under this name.',
      registration: 'It has named itself. Nobody has checked that name.',
    },
    vouchedBy: (host: string) => `This name is published by ${host}.`,
    effect: 'It will call tools in your name, as far as you may, until you revoke it. It cannot manage the hub.',
    noServers: 'None. An admin can grant you some.',
    answerTo: 'Answer goes to',
    warnings: {
      loopback:
        'The answer goes to a program on this computer, and any program can give itself that name. Allow it only if you have just connected from that client.',
      scheme:
        'The answer goes to whichever app opens such links on this device. Allow it only if you have just connected from that client.',
    },
    signedInAs: 'Signed in as',
    notYou: 'Not you?',
    chooseHint: 'The client has not named one. Choose the one whose address you gave it.',
    choose: 'Choose an endpoint',
    chooseFirst: 'Choose an endpoint first.',
    ownMode: 'As set up',
    allow: 'Allow',
    decline: 'Decline',
    allowed: 'You have allowed it. Go back to the client; you can close this page.',
    declined: 'You have declined. You can close this page.',
    gone: 'This request has expired, has been answered, or began in another browser. Connect again from the client.',
  },
  {
    heading: '客户端请求访问',
    vouched: { preset: '此网关的管理员以该名称注册了它。', registration: '该名称由客户端自行填写，未经任何人核实。' },
    vouchedBy: (host) => `该名称由 ${host} 发布。`,
    effect: '在你撤销之前，它可以在你的权限范围内以你的名义调用工具，但不能管理网关。',
    noServers: '无。管理员可以为你授权。',
    answerTo: '结果发往',
    warnings: {
      loopback: '授权结果将发给这台电脑上的某个程序，而任何程序都可以自称该名称。请仅在你刚从该客户端发起连接时允许。',
      scheme: '授权结果将发给此设备上负责打开这类链接的应用。请仅在你刚从该客户端发起连接时允许。',
    },
    signedInAs: '当前用户',
    notYou: '不是你？',
    chooseHint: '客户端未指明端点。请选择你在客户端中填写的那个地址。',
    choose: '选择端点',
    chooseFirst: '请先选择端点。',
    ownMode: '默认模式',
    allow: '允许',
    decline: '拒绝',
    allowed: '已允许。请回到客户端，此页面可以关闭。',
    declined: '已拒绝。此页面可以关闭。',
    gone: '此请求已过期、已处理，或是在其他浏览器中发起的。请从客户端重新连接。',
  },
);
