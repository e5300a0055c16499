"use strict";(()=>{var He,w,Vt,ln,Q,Ot,Qt,Yt,ht,je,ye,Ft,ft,dt,mt,un,Re={},ze=[],pn=/acit|ex(?:s|g|n|p|$)|rph|grid|ows|mnc|ntw|ine[ch]|zoo|^ord|itera/i,Ze=Array.isArray;function H(t,e){for(var r in e)t[r]=e[r];return t}function gt(t){t&&t.parentNode&&t.parentNode.removeChild(t)}function yt(t,e,r){var n,i,o,s={};for(o in e)o=="key"?n=e[o]:o=="ref"?i=e[o]:s[o]=e[o];if(arguments.length>2&&(s.children=arguments.length>3?He.call(arguments,2):r),typeof t=="function"&&t.defaultProps!=null)for(o in t.defaultProps)s[o]===void 0&&(s[o]=t.defaultProps[o]);return Ce(t,s,n,i,null)}function Ce(t,e,r,n,i){var o={type:t,props:e,key:r,ref:n,__k:null,__:null,__b:0,__e:null,__c:null,constructor:void 0,__v:i??++Vt,__i:-1,__u:0};return i==null&&w.vnode!=null&&w.vnode(o),o}function A(t){return t.children}function Pe(t,e){this.props=t,this.context=e}function ee(t,e){if(e==null)return t.__?ee(t.__,t.__i+1):null;for(var r;e<t.__k.length;e++)if((r=t.__k[e])!=null&&r.__e!=null)return r.__e;return typeof t.type=="function"?ee(t):null}function hn(t){if(t.__P&&t.__d){var e=t.__v,r=e.__e,n=[],i=[],o=H({},e);o.__v=e.__v+1,w.vnode&&w.vnode(o),Mt(t.__P,o,e,t.__n,t.__P.namespaceURI,32&e.__u?[r]:null,n,r??ee(e),!!(32&e.__u),i),o.__v=e.__v,o.__.__k[o.__i]=o,Kt(n,o,i),e.__e=e.__=null,o.__e!=r&&qt(o)}}function qt(t){if((t=t.__)!=null&&t.__c!=null)return t.__e=t.__c.base=null,t.__k.some(function(e){if(e!=null&&e.__e!=null)return t.__e=t.__c.base=e.__e}),qt(t)}function Gt(t){(!t.__d&&(t.__d=!0)&&Q.push(t)&&!Ue.__r++||Ot!=w.debounceRendering)&&((Ot=w.debounceRendering)||Qt)(Ue)}function Ue(){try{for(var t,e=1;Q.length;)Q.length>e&&Q.sort(Yt),t=Q.shift(),e=Q.length,hn(t)}finally{Q.length=Ue.__r=0}}function $t(t,e,r,n,i,o,s,a,u,p,h){var f,l,d,b,_,k,S=n&&n.__k||ze,M=e.length;for(u=dn(r,e,S,u,M),f=0;f<M;f++)(d=r.__k[f])!=null&&(l=d.__i!=-1&&S[d.__i]||Re,d.__i=f,k=Mt(t,d,l,i,o,s,a,u,p,h),b=d.__e,d.ref&&l.ref!=d.ref&&(l.ref&&bt(l.ref,null,d),h.push(d.ref,d.__c||b,d)),_==null&&b!=null&&(_=b),4&d.__u?(u=Jt(d,u,t),l.__e&&(l.__e=null)):typeof d.type=="function"&&k!==void 0?u=k:b&&(u=b.nextSibling),d.__u&=-7);return r.__e=_,u}function dn(t,e,r,n,i){var o,s,a,u,p,h=r.length,f=h,l=0;for(t.__k=new Array(i),o=0;o<i;o++)(s=e[o])!=null&&typeof s!="boolean"&&typeof s!="function"?(typeof s=="string"||typeof s=="number"||typeof s=="bigint"||s.constructor==String?s=t.__k[o]=Ce(null,s,null,null,null):Ze(s)?s=t.__k[o]=Ce(A,{children:s},null,null,null):s.constructor===void 0&&s.__b>0?s=t.__k[o]=Ce(s.type,s.props,s.key,s.ref?s.ref:null,s.__v):t.__k[o]=s,u=o+l,s.__=t,s.__b=t.__b+1,a=null,(p=s.__i=mn(s,r,u,f))!=-1&&(f--,(a=r[p])&&(a.__u|=2)),a==null||a.__v==null?(p==-1&&(i>h?l--:i<h&&l++),typeof s.type!="function"&&(s.__u|=4)):p!=u&&(p==u-1?l--:p==u+1?l++:(p>u?l--:l++,s.__u|=4))):t.__k[o]=null;if(f)for(o=0;o<h;o++)(a=r[o])!=null&&(2&a.__u)==0&&(a.__e==n&&(n=ee(a)),tr(a,a));return n}function Jt(t,e,r){var n,i;if(typeof t.type=="function"){for(n=t.__k,i=0;n&&i<n.length;i++)n[i]&&(n[i].__=t,e=Jt(n[i],e,r));return e}t.__e!=e&&(e&&t.type&&!e.parentNode&&(e=ee(t)),e=r.insertBefore(t.__e,e||null));do e=e&&e.nextSibling;while(e!=null&&e.nodeType==8);return e}function mn(t,e,r,n){var i,o,s,a=t.key,u=t.type,p=e[r],h=p!=null&&(2&p.__u)==0;if(p===null&&a==null||h&&a==p.key&&u==p.type)return r;if(n>(h?1:0)){for(i=r-1,o=r+1;i>=0||o<e.length;)if((p=e[s=i>=0?i--:o++])!=null&&(2&p.__u)==0&&a==p.key&&u==p.type)return s}return-1}function Bt(t,e,r){e[0]=="-"?t.setProperty(e,r??""):t[e]=r==null?"":typeof r!="number"||pn.test(e)?r:r+"px"}function Ee(t,e,r,n,i){var o,s;e:if(e=="style")if(typeof r=="string")t.style.cssText=r;else{if(typeof n=="string"&&(t.style.cssText=n=""),n)for(e in n)r&&e in r||Bt(t.style,e,"");if(r)for(e in r)n&&r[e]==n[e]||Bt(t.style,e,r[e])}else if(e[0]=="o"&&e[1]=="n")o=e!=(e=e.replace(Ft,"$1")),s=e.toLowerCase(),e=s in t||e=="onFocusOut"||e=="onFocusIn"?s.slice(2):e.slice(2),t.l||(t.l={}),t.l[e+o]=r,r?n?r[ye]=n[ye]:(r[ye]=ft,t.addEventListener(e,o?mt:dt,o)):t.removeEventListener(e,o?mt:dt,o);else{if(i=="http://www.w3.org/2000/svg")e=e.replace(/xlink(H|:h)/,"h").replace(/sName$/,"s");else if(e!="width"&&e!="height"&&e!="href"&&e!="list"&&e!="form"&&e!="tabIndex"&&e!="download"&&e!="rowSpan"&&e!="colSpan"&&e!="role"&&e!="popover"&&e in t)try{t[e]=r??"";break e}catch{}typeof r=="function"||(r==null||r===!1&&e[4]!="-"?t.removeAttribute(e):t.setAttribute(e,e=="popover"&&r==1?"":r))}}function Wt(t){return function(e){if(this.l){var r=this.l[e.type+t];if(e[je]==null)e[je]=ft++;else if(e[je]<r[ye])return;return r(w.event?w.event(e):e)}}}function Mt(t,e,r,n,i,o,s,a,u,p){var h,f,l,d,b,_,k,S,M,T,R,j,W,fe,V,ge,z=e.type;if(e.constructor!==void 0)return null;128&r.__u&&(u=!!(32&r.__u),o=[a=e.__e=r.__e]),(h=w.__b)&&h(e);e:if(typeof z=="function"){f=s.length;try{if(M=e.props,T=z.prototype&&z.prototype.render,R=(h=z.contextType)&&n[h.__c],j=h?R?R.props.value:h.__:n,r.__c?S=(l=e.__c=r.__c).__=l.__E:(T?e.__c=l=new z(M,j):(e.__c=l=new Pe(M,j),l.constructor=z,l.render=gn),R&&R.sub(l),l.state||(l.state={}),l.__n=n,d=l.__d=!0,l.__h=[],l._sb=[]),T&&l.__s==null&&(l.__s=l.state),T&&z.getDerivedStateFromProps!=null&&(l.__s==l.state&&(l.__s=H({},l.__s)),H(l.__s,z.getDerivedStateFromProps(M,l.__s))),b=l.props,_=l.state,l.__v=e,d)T&&z.getDerivedStateFromProps==null&&l.componentWillMount!=null&&l.componentWillMount(),T&&l.componentDidMount!=null&&l.__h.push(l.componentDidMount);else{if(T&&z.getDerivedStateFromProps==null&&M!==b&&l.componentWillReceiveProps!=null&&l.componentWillReceiveProps(M,j),e.__v==r.__v||!l.__e&&l.shouldComponentUpdate!=null&&l.shouldComponentUpdate(M,l.__s,j)===!1){e.__v!=r.__v&&(l.props=M,l.state=l.__s,l.__d=!1),e.__e=r.__e,e.__k=r.__k,e.__k.some(function(se){se&&(se.__=e)}),ze.push.apply(l.__h,l._sb),l._sb=[],l.__h.length&&s.push(l),a=ee(r);break e}l.componentWillUpdate!=null&&l.componentWillUpdate(M,l.__s,j),T&&l.componentDidUpdate!=null&&l.__h.push(function(){l.componentDidUpdate(b,_,k)})}if(l.context=j,l.props=M,l.__P=t,l.__e=!1,W=w.__r,fe=0,T)l.state=l.__s,l.__d=!1,W&&W(e),h=l.render(l.props,l.state,l.context),ze.push.apply(l.__h,l._sb),l._sb=[];else do l.__d=!1,W&&W(e),h=l.render(l.props,l.state,l.context),l.state=l.__s;while(l.__d&&++fe<25);l.state=l.__s,l.getChildContext!=null&&(n=H(H({},n),l.getChildContext())),T&&!d&&l.getSnapshotBeforeUpdate!=null&&(k=l.getSnapshotBeforeUpdate(b,_)),V=h!=null&&h.type===A&&h.key==null?er(h.props.children):h,a=$t(t,Ze(V)?V:[V],e,r,n,i,o,s,a,u,p),l.base=e.__e,e.__u&=-161,l.__h.length&&s.push(l),S&&(l.__E=l.__=null)}catch(se){if(s.length=f,e.__v=null,u||o!=null){if(se.then){for(e.__u|=u?160:128;a&&a.nodeType==8&&a.nextSibling;)a=a.nextSibling;o!=null&&(o[o.indexOf(a)]=null),e.__e=a}else if(o!=null)for(ge=o.length;ge--;)gt(o[ge])}else e.__e=r.__e;e.__k==null&&(e.__k=r.__k||[]),se.then||Xt(e),w.__e(se,e,r)}}else o==null&&e.__v==r.__v?(e.__k=r.__k,e.__e=r.__e):a=e.__e=fn(r.__e,e,r,n,i,o,s,u,p);return(h=w.diffed)&&h(e),128&e.__u?void 0:a}function Xt(t){t&&(t.__c&&(t.__c.__e=!0),t.__k&&t.__k.some(Xt))}function Kt(t,e,r){for(var n=0;n<r.length;n++)bt(r[n],r[++n],r[++n]);w.__c&&w.__c(e,t),t.some(function(i){try{t=i.__h,i.__h=[],t.some(function(o){o.call(i)})}catch(o){w.__e(o,i.__v)}})}function er(t){return typeof t!="object"||t==null||t.__b>0?t:Ze(t)?t.map(er):t.constructor!==void 0?null:H({},t)}function fn(t,e,r,n,i,o,s,a,u){var p,h,f,l,d,b,_,k=r.props||Re,S=e.props,M=e.type;if(M=="svg"?i="http://www.w3.org/2000/svg":M=="math"?i="http://www.w3.org/1998/Math/MathML":i||(i="http://www.w3.org/1999/xhtml"),o!=null){for(p=0;p<o.length;p++)if((d=o[p])&&"setAttribute"in d==!!M&&(M?d.localName==M:d.nodeType==3)){t=d,o[p]=null;break}}if(t==null){if(M==null)return document.createTextNode(S);t=document.createElementNS(i,M,S.is&&S),a&&(w.__m&&w.__m(e,o),a=!1),o=null}if(M==null)k===S||a&&t.data==S||(t.data=S);else{if(o=M=="textarea"&&S.defaultValue!=null?null:o&&He.call(t.childNodes),!a&&o!=null)for(k={},p=0;p<t.attributes.length;p++)k[(d=t.attributes[p]).name]=d.value;for(p in k)d=k[p],p=="dangerouslySetInnerHTML"?f=d:p=="children"||p in S||p=="value"&&"defaultValue"in S||p=="checked"&&"defaultChecked"in S||Ee(t,p,null,d,i);for(p in S)d=S[p],p=="children"?l=d:p=="dangerouslySetInnerHTML"?h=d:p=="value"?b=d:p=="checked"?_=d:a&&typeof d!="function"||k[p]===d||Ee(t,p,d,k[p],i);if(h)a||f&&(h.__html==f.__html||h.__html==t.innerHTML)||(t.innerHTML=h.__html),e.__k=[];else if(f&&(t.innerHTML=""),$t(e.type=="template"?t.content:t,Ze(l)?l:[l],e,r,n,M=="foreignObject"?"http://www.w3.org/1999/xhtml":i,o,s,o?o[0]:r.__k&&ee(r,0),a,u),o!=null)for(p=o.length;p--;)gt(o[p]);a&&M!="textarea"||(p="value",M=="progress"&&b==null?t.removeAttribute("value"):b!=null&&(b!==t[p]||M=="progress"&&!b||M=="option"&&b!=k[p])&&Ee(t,p,b,k[p],i),p="checked",_!=null&&_!=t[p]&&Ee(t,p,_,k[p],i))}return t}function bt(t,e,r){try{if(typeof t=="function"){var n=typeof t.__u=="function";n&&t.__u(),n&&e==null||(t.__u=t(e))}else t.current=e}catch(i){w.__e(i,r)}}function tr(t,e,r){var n,i;if(w.unmount&&w.unmount(t),(n=t.ref)&&(n.current&&n.current!=t.__e||bt(n,null,e)),(n=t.__c)!=null){if(n.componentWillUnmount)try{n.componentWillUnmount()}catch(o){w.__e(o,e)}n.base=n.__P=n.__n=null}if(n=t.__k)for(i=0;i<n.length;i++)n[i]&&tr(n[i],e,r||typeof t.type!="function");r||gt(t.__e),t.__c=t.__=t.__e=void 0}function gn(t,e,r){return this.constructor(t,r)}function Me(t,e,r){var n,i,o,s;e==document&&(e=document.documentElement),w.__&&w.__(t,e),i=(n=typeof r=="function")?null:r&&r.__k||e.__k,o=[],s=[],Mt(e,t=(!n&&r||e).__k=yt(A,null,[t]),i||Re,Re,e.namespaceURI,!n&&r?[r]:i?null:e.firstChild?He.call(e.childNodes):null,o,!n&&r?r:i?i.__e:e.firstChild,n,s),Kt(o,t,s),t.props.children=null}He=ze.slice,w={__e:function(t,e,r,n){for(var i,o,s;e=e.__;)if((i=e.__c)&&!i.__)try{if((o=i.constructor)&&o.getDerivedStateFromError!=null&&(i.setState(o.getDerivedStateFromError(t)),s=i.__d),i.componentDidCatch!=null&&(i.componentDidCatch(t,n||{}),s=i.__d),s)return i.__E=i}catch(a){t=a}throw t}},Vt=0,ln=function(t){return t!=null&&t.constructor===void 0},Pe.prototype.setState=function(t,e){var r;r=this.__s!=null&&this.__s!=this.state?this.__s:this.__s=H({},this.state),typeof t=="function"&&(t=t(H({},r),this.props)),t&&H(r,t),t!=null&&this.__v&&(e&&this._sb.push(e),Gt(this))},Pe.prototype.forceUpdate=function(t){this.__v&&(this.__e=!0,t&&this.__h.push(t),Gt(this))},Pe.prototype.render=A,Q=[],Qt=typeof Promise=="function"?Promise.prototype.then.bind(Promise.resolve()):setTimeout,Yt=function(t,e){return t.__v.__b-e.__v.__b},Ue.__r=0,ht=Math.random().toString(8),je="__d"+ht,ye="__a"+ht,Ft=/(PointerCapture)$|Capture$/i,ft=0,dt=Wt(!1),mt=Wt(!0),un=0;var yn="http://127.0.0.1:8765",rr={version:1,server:yn,session:null,lastViewer:null,gameCollapsed:!1,profileCollapsed:!1,arrows:!0};async function nr(){let t=await chrome.storage.local.get(rr);return t.session?.server===t.server?t:{...t,session:null}}var ae=t=>chrome.storage.local.set({...t,version:rr.version}),be=({server:t,session:e})=>`${t} ${e?.token}`;var ir=t=>(t=t-(t>>>1&1431655765),t=(t&858993459)+(t>>>2&858993459),Math.imul(t+(t>>>4)&252645135,16843009)>>24),_t=t=>(t=t>>>8&16711935|(t&16711935)<<8,t>>>16&65535|(t&65535)<<16),or=t=>(t=t>>>1&1431655765|(t&1431655765)<<1,t=t>>>2&858993459|(t&858993459)<<2,t=t>>>4&252645135|(t&252645135)<<4,_t(t)),m=class t{constructor(e,r){this.lo=e|0,this.hi=r|0}static fromSquare(e){return e>=32?new t(0,1<<e-32):new t(1<<e,0)}static fromRank(e){return new t(255,0).shl64(8*e)}static fromFile(e){return new t(16843009<<e,16843009<<e)}static empty(){return new t(0,0)}static full(){return new t(4294967295,4294967295)}static corners(){return new t(129,2164260864)}static center(){return new t(402653184,24)}static backranks(){return new t(255,4278190080)}static backrank(e){return e==="white"?new t(255,0):new t(0,4278190080)}static lightSquares(){return new t(1437226410,1437226410)}static darkSquares(){return new t(2857740885,2857740885)}complement(){return new t(~this.lo,~this.hi)}xor(e){return new t(this.lo^e.lo,this.hi^e.hi)}union(e){return new t(this.lo|e.lo,this.hi|e.hi)}intersect(e){return new t(this.lo&e.lo,this.hi&e.hi)}diff(e){return new t(this.lo&~e.lo,this.hi&~e.hi)}intersects(e){return this.intersect(e).nonEmpty()}isDisjoint(e){return this.intersect(e).isEmpty()}supersetOf(e){return e.diff(this).isEmpty()}subsetOf(e){return this.diff(e).isEmpty()}shr64(e){return e>=64?t.empty():e>=32?new t(this.hi>>>e-32,0):e>0?new t(this.lo>>>e^this.hi<<32-e,this.hi>>>e):this}shl64(e){return e>=64?t.empty():e>=32?new t(0,this.lo<<e-32):e>0?new t(this.lo<<e,this.hi<<e^this.lo>>>32-e):this}bswap64(){return new t(_t(this.hi),_t(this.lo))}rbit64(){return new t(or(this.hi),or(this.lo))}minus64(e){let r=this.lo-e.lo,n=(r&e.lo&1)+(e.lo>>>1)+(r>>>1)>>>31;return new t(r,this.hi-(e.hi+n))}equals(e){return this.lo===e.lo&&this.hi===e.hi}size(){return ir(this.lo)+ir(this.hi)}isEmpty(){return this.lo===0&&this.hi===0}nonEmpty(){return this.lo!==0||this.hi!==0}has(e){return(e>=32?this.hi&1<<e-32:this.lo&1<<e)!==0}set(e,r){return r?this.with(e):this.without(e)}with(e){return e>=32?new t(this.lo,this.hi|1<<e-32):new t(this.lo|1<<e,this.hi)}without(e){return e>=32?new t(this.lo,this.hi&~(1<<e-32)):new t(this.lo&~(1<<e),this.hi)}toggle(e){return e>=32?new t(this.lo,this.hi^1<<e-32):new t(this.lo^1<<e,this.hi)}last(){if(this.hi!==0)return 63-Math.clz32(this.hi);if(this.lo!==0)return 31-Math.clz32(this.lo)}first(){if(this.lo!==0)return 31-Math.clz32(this.lo&-this.lo);if(this.hi!==0)return 63-Math.clz32(this.hi&-this.hi)}withoutFirst(){return this.lo!==0?new t(this.lo&this.lo-1,this.hi):new t(0,this.hi&this.hi-1)}moreThanOne(){return this.hi!==0&&this.lo!==0||(this.lo&this.lo-1)!==0||(this.hi&this.hi-1)!==0}singleSquare(){return this.moreThanOne()?void 0:this.last()}*[Symbol.iterator](){let e=this.lo,r=this.hi;for(;e!==0;){let n=31-Math.clz32(e&-e);e^=1<<n,yield n}for(;r!==0;){let n=31-Math.clz32(r&-r);r^=1<<n,yield 32+n}}*reversed(){let e=this.lo,r=this.hi;for(;r!==0;){let n=31-Math.clz32(r);r^=1<<n,yield 32+n}for(;e!==0;){let n=31-Math.clz32(e);e^=1<<n,yield n}}};var ce=["a","b","c","d","e","f","g","h"],Oe=["1","2","3","4","5","6","7","8"];var C=["white","black"],D=["pawn","knight","bishop","rook","queen","king"],sr=["a","h"],te=t=>"role"in t;var Y=class t{constructor(){}static default(){let e=new t;return e.reset(),e}reset(){this.occupied=new m(65535,4294901760),this.promoted=m.empty(),this.white=new m(65535,0),this.black=new m(0,4294901760),this.pawn=new m(65280,16711680),this.knight=new m(66,1107296256),this.bishop=new m(36,603979776),this.rook=new m(129,2164260864),this.queen=new m(8,134217728),this.king=new m(16,268435456)}static empty(){let e=new t;return e.clear(),e}clear(){this.occupied=m.empty(),this.promoted=m.empty();for(let e of C)this[e]=m.empty();for(let e of D)this[e]=m.empty()}clone(){let e=new t;e.occupied=this.occupied,e.promoted=this.promoted;for(let r of C)e[r]=this[r];for(let r of D)e[r]=this[r];return e}getColor(e){if(this.white.has(e))return"white";if(this.black.has(e))return"black"}getRole(e){for(let r of D)if(this[r].has(e))return r}get(e){let r=this.getColor(e);if(!r)return;let n=this.getRole(e),i=this.promoted.has(e);return{color:r,role:n,promoted:i}}take(e){let r=this.get(e);return r&&(this.occupied=this.occupied.without(e),this[r.color]=this[r.color].without(e),this[r.role]=this[r.role].without(e),r.promoted&&(this.promoted=this.promoted.without(e))),r}set(e,r){let n=this.take(e);return this.occupied=this.occupied.with(e),this[r.color]=this[r.color].with(e),this[r.role]=this[r.role].with(e),r.promoted&&(this.promoted=this.promoted.with(e)),n}has(e){return this.occupied.has(e)}*[Symbol.iterator](){for(let e of this.occupied)yield[e,this.get(e)]}pieces(e,r){return this[e].intersect(this[r])}rooksAndQueens(){return this.rook.union(this.queen)}bishopsAndQueens(){return this.bishop.union(this.queen)}steppers(){return this.knight.union(this.pawn).union(this.king)}sliders(){return this.bishop.union(this.rook).union(this.queen)}kingOf(e){return this.pieces(e,"king").singleSquare()}};var Ge=class{unwrap(e,r){let n=this._chain(i=>g.ok(e?e(i):i),i=>r?g.ok(r(i)):g.err(i));if(n.isErr)throw n.error;return n.value}map(e,r){return this._chain(n=>g.ok(e(n)),n=>g.err(r?r(n):n))}chain(e,r){return this._chain(e,r??(n=>g.err(n)))}},kt=class extends Ge{constructor(e){super(),this.value=e,this.isOk=!0,this.isErr=!1}_chain(e,r){return e(this.value)}},wt=class extends Ge{constructor(e){super(),this.error=e,this.isOk=!1,this.isErr=!0}_chain(e,r){return r(this.error)}},g;(function(t){function e(i){return new kt(i)}t.ok=e;function r(i){return new wt(i||new Error)}t.err=r;function n(i){if(Array.isArray(i)){let a=[];for(let u=0;u<i.length;u++){let p=i[u];if(p.isErr)return p;a.push(p.value)}return t.ok(a)}let o={},s=Object.keys(i);for(let a=0;a<s.length;a++){let u=i[s[a]];if(u.isErr)return u;o[s[a]]=u.value}return t.ok(o)}t.all=n})(g||(g={}));var le=class t{constructor(){}static empty(){let e=new t;for(let r of D)e[r]=0;return e}static fromBoard(e,r){let n=new t;for(let i of D)n[i]=e.pieces(r,i).size();return n}clone(){let e=new t;for(let r of D)e[r]=this[r];return e}equals(e){return D.every(r=>this[r]===e[r])}add(e){let r=new t;for(let n of D)r[n]=this[n]+e[n];return r}subtract(e){let r=new t;for(let n of D)r[n]=this[n]-e[n];return r}nonEmpty(){return D.some(e=>this[e]>0)}isEmpty(){return!this.nonEmpty()}hasPawns(){return this.pawn>0}hasNonPawns(){return this.knight>0||this.bishop>0||this.rook>0||this.queen>0||this.king>0}size(){return this.pawn+this.knight+this.bishop+this.rook+this.queen+this.king}},Be=class t{constructor(e,r){this.white=e,this.black=r}static empty(){return new t(le.empty(),le.empty())}static fromBoard(e){return new t(le.fromBoard(e,"white"),le.fromBoard(e,"black"))}clone(){return new t(this.white.clone(),this.black.clone())}equals(e){return this.white.equals(e.white)&&this.black.equals(e.black)}add(e){return new t(this.white.add(e.white),this.black.add(e.black))}subtract(e){return new t(this.white.subtract(e.white),this.black.subtract(e.black))}count(e){return this.white[e]+this.black[e]}size(){return this.white.size()+this.black.size()}isEmpty(){return this.white.isEmpty()&&this.black.isEmpty()}nonEmpty(){return!this.isEmpty()}hasPawns(){return this.white.hasPawns()||this.black.hasPawns()}hasNonPawns(){return this.white.hasNonPawns()||this.black.hasNonPawns()}},_e=class t{constructor(e,r){this.white=e,this.black=r}static default(){return new t(3,3)}clone(){return new t(this.white,this.black)}equals(e){return this.white===e.white&&this.black===e.black}};var y=t=>t!==void 0,N=t=>t==="white"?"black":"white",U=t=>t>>3,E=t=>t&7,We=(t,e)=>0<=t&&t<8&&0<=e&&e<8?t+8*e:void 0,ue=t=>{switch(t){case"pawn":return"p";case"knight":return"n";case"bishop":return"b";case"rook":return"r";case"queen":return"q";case"king":return"k"}};function ke(t){switch(t.toLowerCase()){case"p":return"pawn";case"n":return"knight";case"b":return"bishop";case"r":return"rook";case"q":return"queen";case"k":return"king";default:return}}function F(t){if(t.length===2)return We(t.charCodeAt(0)-97,t.charCodeAt(1)-49)}var pe=t=>ce[E(t)]+Oe[U(t)],ar=t=>{if(t[1]==="@"&&t.length===4){let e=ke(t[0]),r=F(t.slice(2));if(e&&y(r))return{role:e,to:r}}else if(t.length===4||t.length===5){let e=F(t.slice(0,2)),r=F(t.slice(2,4)),n;if(t.length===5&&(n=ke(t[4]),!n))return;if(y(e)&&y(r))return{from:e,to:r,promotion:n}}};var Ve=(t,e)=>t==="white"?e==="a"?2:6:e==="a"?58:62,Qe=(t,e)=>t==="white"?e==="a"?3:5:e==="a"?59:61;var Mn="rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",bn=Mn+" w KQkq -",Zi=bn+" 0 1",_n="8/8/8/8/8/8/8/8",kn=_n+" w - -",Oi=kn+" 0 1",v;(function(t){t.Fen="ERR_FEN",t.Board="ERR_BOARD",t.Pockets="ERR_POCKETS",t.Turn="ERR_TURN",t.Castling="ERR_CASTLING",t.EpSquare="ERR_EP_SQUARE",t.RemainingChecks="ERR_REMAINING_CHECKS",t.Halfmoves="ERR_HALFMOVES",t.Fullmoves="ERR_FULLMOVES"})(v||(v={}));var L=class extends Error{},wn=(t,e,r)=>{let n=t.indexOf(e);for(;r-- >0&&n!==-1;)n=t.indexOf(e,n+e.length);return n},he=t=>/^\d{1,4}$/.test(t)?parseInt(t,10):void 0,ur=t=>{let e=ke(t);return e&&{role:e,color:t.toLowerCase()===t?"black":"white"}},St=t=>{let e=Y.empty(),r=7,n=0;for(let i=0;i<t.length;i++){let o=t[i];if(o==="/"&&n===8)n=0,r--;else{let s=parseInt(o,10);if(s>0)n+=s;else{if(n>=8||r<0)return g.err(new L(v.Board));let a=n+r*8,u=ur(o);if(!u)return g.err(new L(v.Board));t[i+1]==="~"&&(u.promoted=!0,i++),e.set(a,u),n++}}}return r!==0||n!==8?g.err(new L(v.Board)):g.ok(e)},cr=t=>{if(t.length>64)return g.err(new L(v.Pockets));let e=Be.empty();for(let r of t){let n=ur(r);if(!n)return g.err(new L(v.Pockets));e[n.color][n.role]++}return g.ok(e)},Sn=(t,e)=>{let r=m.empty();if(e==="-")return g.ok(r);for(let n of e){let i=n.toLowerCase(),o=n===i?"black":"white",s=o==="white"?0:7;if("a"<=i&&i<="h")r=r.with(We(i.charCodeAt(0)-97,s));else if(i==="k"||i==="q"){let a=t[o].intersect(m.backrank(o)).intersect(t.rook.union(t.king)),u=i==="k"?a.last():a.first();r=r.with(y(u)&&t.rook.has(u)?u:We(i==="k"?7:0,s))}else return g.err(new L(v.Castling))}return C.some(n=>m.backrank(n).intersect(r).size()>2)?g.err(new L(v.Castling)):g.ok(r)},lr=t=>{let e=t.split("+");if(e.length===3&&e[0]===""){let r=he(e[1]),n=he(e[2]);return!y(r)||r>3||!y(n)||n>3?g.err(new L(v.RemainingChecks)):g.ok(new _e(3-r,3-n))}else if(e.length===2){let r=he(e[0]),n=he(e[1]);return!y(r)||r>3||!y(n)||n>3?g.err(new L(v.RemainingChecks)):g.ok(new _e(r,n))}else return g.err(new L(v.RemainingChecks))},Ye=t=>{let e=t.split(/[\s_]+/),r=e.shift(),n,i=g.ok(void 0);if(r.endsWith("]")){let a=r.indexOf("[");if(a===-1)return g.err(new L(v.Fen));n=St(r.slice(0,a)),i=cr(r.slice(a+1,-1))}else{let a=wn(r,"/",7);a===-1?n=St(r):(n=St(r.slice(0,a)),i=cr(r.slice(a+1)))}let o,s=e.shift();if(!y(s)||s==="w")o="white";else if(s==="b")o="black";else return g.err(new L(v.Turn));return n.chain(a=>{let u=e.shift(),p=y(u)?Sn(a,u):g.ok(m.empty()),h=e.shift(),f;if(y(h)&&h!=="-"&&(f=F(h),!y(f)))return g.err(new L(v.EpSquare));let l=e.shift(),d;y(l)&&l.includes("+")&&(d=lr(l),l=e.shift());let b=y(l)?he(l):0;if(!y(b))return g.err(new L(v.Halfmoves));let _=e.shift(),k=y(_)?he(_):1;if(!y(k))return g.err(new L(v.Fullmoves));let S=e.shift(),M=g.ok(void 0);if(y(S)){if(y(d))return g.err(new L(v.RemainingChecks));M=lr(S)}else y(d)&&(M=d);return e.length>0?g.err(new L(v.Fen)):i.chain(T=>p.chain(R=>M.map(j=>({board:a,pockets:T,turn:o,castlingRights:R,remainingChecks:j,epSquare:f,halfmoves:b,fullmoves:Math.max(1,k)}))))})};var In=t=>{let e=ue(t.role);return t.color==="white"&&(e=e.toUpperCase()),t.promoted&&(e+="~"),e},pr=t=>{let e="",r=0;for(let n=7;n>=0;n--)for(let i=0;i<8;i++){let o=i+n*8,s=t.get(o);s?(r>0&&(e+=r,r=0),e+=In(s)):r++,i===7&&(r>0&&(e+=r,r=0),n!==0&&(e+="/"))}return e};var It=()=>document.querySelector(".main-board .cg-wrap > cg-container");function dr(t){let e=It();if(!e)return null;if(e.querySelector("cg-board > piece:is(.anim, .fading, .dragging)"))return t&&{...t,moving:!0};let r=e.parentElement?.classList.contains("orientation-black")?"black":"white",[n=0,i=0]=[e.style.width,e.style.height].map(Number.parseFloat);if(!n||!i)return null;let o=Y.empty(),s=[];for(let a of e.querySelectorAll("cg-board > :is(piece, square.last-move)")){if(a.style.display==="none")continue;let{e:u,f:p}=new DOMMatrixReadOnly(a.style.transform),h=8*(7-Math.round(8*p/i))+Math.round(8*u/n),f=r==="white"?h:63-h,[l,d]=[hr(a,C),hr(a,D)];l&&d?o.set(f,{color:l,role:d}):s.push(pe(f))}return{placement:pr(o),lastMove:s,orientation:r,moving:!1}}var hr=(t,e)=>e.find(r=>t.classList.contains(r));function mr(t,e,r,n){return e.filter(({fen:o,last:s})=>o.startsWith(`${t.placement} `)?t.lastMove.length?s?[s.uci.slice(0,2),s.uci.slice(2,4)].slice(0,s.san.startsWith("O-O")?1:2).every(u=>t.lastMove.includes(u)):!1:r||!s:!1).map(({ply:o})=>o).sort((o,s)=>Math.abs(o-n)-Math.abs(s-n))[0]}function fr(t){let e=!1;for(let n of["keydown","keypress","keyup"])t.addEventListener(n,i=>{e=!1,(i.target.matches("select, input[type=range], [role=slider]")||[" ","Enter"].includes(i.key))&&i.stopPropagation()});t.addEventListener("pointerdown",()=>{e=!0});let r=({type:n,target:i})=>{let o=n==="click"&&i.closest("select");e&&!o&&t.activeElement?.blur()};t.addEventListener("change",r),t.addEventListener("click",r)}var Fe=/^\/([A-Za-z0-9]{8})([\w-]{4})?(?:\/(?:white|black))?(?:\/analysis)?\/?(?:[?#]|$)/,yr=/^\/(analysis|training|practice|streamer)(\/|$)/,xt=/^\/(tv(\/(?!frame|embed|channels|feed)\w+)?|@\/[\w-]+\/tv)\/?$/,Mr=/^\/@\/([\w-]{2,30})(\/|$)/,br=()=>[Fe,xt,Mr].some(t=>t.test(location.pathname));function vt(){let t=xn();return{subject:t?t.subject:vn()??(Ln()?{kind:"unknown"}:null),claims:{viewer:document.body.dataset.user||void 0,playing:t?.playing},light:Nn()}}function _r(t,e){let r={game:kr,profile:wr,unknown:()=>document.body}[e.kind]();if(!r||t.parentElement===r)return;let n=e.kind==="profile"?r.querySelector(":scope > .angles, :scope > .angle-content"):r.querySelector(":scope > .game__meta")?.nextSibling??null;r.insertBefore(t,n)}var kr=()=>document.querySelector("main.round .round__side, main.analyse .analyse__side"),wr=()=>document.querySelector("main .user-show");function xn(){if(!kr()||yr.test(location.pathname))return;let[,t,e]=(xt.test(location.pathname)?gr(".round__app a[href*='/analysis']"):Fe.exec(location.pathname))??[];if(!t)return;let r=!!(e||gr(".back-to-game a")?.[2])||document.body.classList.contains("playing"),n=r&&!document.querySelector(".result-wrap");return{subject:{kind:"game",id:t,seated:n},playing:r?t:void 0}}var gr=t=>Fe.exec(document.querySelector(t)?.pathname??"");function vn(){let t=Mr.exec(location.pathname)?.[1];return t&&wr()?{kind:"profile",name:t}:void 0}function Ln(){let t=location.pathname;if(xt.test(t)||/^\/@\/[\w-]+\/?$/.test(t))return!0;let e=[...document.querySelectorAll("cg-board")].filter(r=>!r.closest(".mini-board, .mini-game"));return Fe.test(t)&&!yr.test(t)&&e.length>0}function Nn(){let e=[...document.documentElement.classList,...document.body.classList].find(r=>["light","dark","transp"].includes(r))??document.body.dataset.theme;return e==="light"||e==="system"&&matchMedia("(prefers-color-scheme: light)").matches}var Sr=`/** Embedded SVGs for all chess pieces */
.cg-wrap piece.pawn.white {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PHBhdGggZD0iTTIyLjUgOWMtMi4yMSAwLTQgMS43OS00IDQgMCAuODkuMjkgMS43MS43OCAyLjM4QzE3LjMzIDE2LjUgMTYgMTguNTkgMTYgMjFjMCAyLjAzLjk0IDMuODQgMi40MSA1LjAzLTMgMS4wNi03LjQxIDUuNTUtNy40MSAxMy40N2gyM2MwLTcuOTItNC40MS0xMi40MS03LjQxLTEzLjQ3IDEuNDctMS4xOSAyLjQxLTMgMi40MS01LjAzIDAtMi40MS0xLjMzLTQuNS0zLjI4LTUuNjIuNDktLjY3Ljc4LTEuNDkuNzgtMi4zOCAwLTIuMjEtMS43OS00LTQtNHoiIGZpbGw9IiNmZmYiIHN0cm9rZT0iIzAwMCIgc3Ryb2tlLXdpZHRoPSIxLjUiIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPjwvc3ZnPg==');
}
.cg-wrap piece.bishop.white {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0ibm9uZSIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxnIGZpbGw9IiNmZmYiIHN0cm9rZS1saW5lY2FwPSJidXR0Ij48cGF0aCBkPSJNOSAzNmMzLjM5LS45NyAxMC4xMS40MyAxMy41LTIgMy4zOSAyLjQzIDEwLjExIDEuMDMgMTMuNSAyIDAgMCAxLjY1LjU0IDMgMi0uNjguOTctMS42NS45OS0zIC41LTMuMzktLjk3LTEwLjExLjQ2LTEzLjUtMS0zLjM5IDEuNDYtMTAuMTEuMDMtMTMuNSAxLTEuMzU0LjQ5LTIuMzIzLjQ3LTMtLjUgMS4zNTQtMS45NCAzLTIgMy0yeiIvPjxwYXRoIGQ9Ik0xNSAzMmMyLjUgMi41IDEyLjUgMi41IDE1IDAgLjUtMS41IDAtMiAwLTIgMC0yLjUtMi41LTQtMi41LTQgNS41LTEuNSA2LTExLjUtNS0xNS41LTExIDQtMTAuNSAxNC01IDE1LjUgMCAwLTIuNSAxLjUtMi41IDQgMCAwLS41LjUgMCAyeiIvPjxwYXRoIGQ9Ik0yNSA4YTIuNSAyLjUgMCAxIDEtNSAwIDIuNSAyLjUgMCAxIDEgNSAweiIvPjwvZz48cGF0aCBkPSJNMTcuNSAyNmgxME0xNSAzMGgxNW0tNy41LTE0LjV2NU0yMCAxOGg1IiBzdHJva2UtbGluZWpvaW49Im1pdGVyIi8+PC9nPjwvc3ZnPg==');
}
.cg-wrap piece.knight.white {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0ibm9uZSIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik0yMiAxMGMxMC41IDEgMTYuNSA4IDE2IDI5SDE1YzAtOSAxMC02LjUgOC0yMSIgZmlsbD0iI2ZmZiIvPjxwYXRoIGQ9Ik0yNCAxOGMuMzggMi45MS01LjU1IDcuMzctOCA5LTMgMi0yLjgyIDQuMzQtNSA0LTEuMDQyLS45NCAxLjQxLTMuMDQgMC0zLTEgMCAuMTkgMS4yMy0xIDItMSAwLTQuMDAzIDEtNC00IDAtMiA2LTEyIDYtMTJzMS44OS0xLjkgMi0zLjVjLS43My0uOTk0LS41LTItLjUtMyAxLTEgMyAyLjUgMyAyLjVoMnMuNzgtMS45OTIgMi41LTNjMSAwIDEgMyAxIDMiIGZpbGw9IiNmZmYiLz48cGF0aCBkPSJNOS41IDI1LjVhLjUuNSAwIDEgMS0xIDAgLjUuNSAwIDEgMSAxIDB6bTUuNDMzLTkuNzVhLjUgMS41IDMwIDEgMS0uODY2LS41LjUgMS41IDMwIDEgMSAuODY2LjV6IiBmaWxsPSIjMDAwIi8+PC9nPjwvc3ZnPg==');
}
.cg-wrap piece.rook.white {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0iI2ZmZiIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik05IDM5aDI3di0zSDl2M3ptMy0zdi00aDIxdjRIMTJ6bS0xLTIyVjloNHYyaDVWOWg1djJoNVY5aDR2NSIgc3Ryb2tlLWxpbmVjYXA9ImJ1dHQiLz48cGF0aCBkPSJNMzQgMTRsLTMgM0gxNGwtMy0zIi8+PHBhdGggZD0iTTMxIDE3djEyLjVIMTRWMTciIHN0cm9rZS1saW5lY2FwPSJidXR0IiBzdHJva2UtbGluZWpvaW49Im1pdGVyIi8+PHBhdGggZD0iTTMxIDI5LjVsMS41IDIuNWgtMjBsMS41LTIuNSIvPjxwYXRoIGQ9Ik0xMSAxNGgyMyIgZmlsbD0ibm9uZSIgc3Ryb2tlLWxpbmVqb2luPSJtaXRlciIvPjwvZz48L3N2Zz4=');
}
.cg-wrap piece.queen.white {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0iI2ZmZiIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik04IDEyYTIgMiAwIDEgMS00IDAgMiAyIDAgMSAxIDQgMHptMTYuNS00LjVhMiAyIDAgMSAxLTQgMCAyIDIgMCAxIDEgNCAwek00MSAxMmEyIDIgMCAxIDEtNCAwIDIgMiAwIDEgMSA0IDB6TTE2IDguNWEyIDIgMCAxIDEtNCAwIDIgMiAwIDEgMSA0IDB6TTMzIDlhMiAyIDAgMSAxLTQgMCAyIDIgMCAxIDEgNCAweiIvPjxwYXRoIGQ9Ik05IDI2YzguNS0xLjUgMjEtMS41IDI3IDBsMi0xMi03IDExVjExbC01LjUgMTMuNS0zLTE1LTMgMTUtNS41LTE0VjI1TDcgMTRsMiAxMnoiIHN0cm9rZS1saW5lY2FwPSJidXR0Ii8+PHBhdGggZD0iTTkgMjZjMCAyIDEuNSAyIDIuNSA0IDEgMS41IDEgMSAuNSAzLjUtMS41IDEtMS41IDIuNS0xLjUgMi41LTEuNSAxLjUuNSAyLjUuNSAyLjUgNi41IDEgMTYuNSAxIDIzIDAgMCAwIDEuNS0xIDAtMi41IDAgMCAuNS0xLjUtMS0yLjUtLjUtMi41LS41LTIgLjUtMy41IDEtMiAyLjUtMiAyLjUtNC04LjUtMS41LTE4LjUtMS41LTI3IDB6IiBzdHJva2UtbGluZWNhcD0iYnV0dCIvPjxwYXRoIGQ9Ik0xMS41IDMwYzMuNS0xIDE4LjUtMSAyMiAwTTEyIDMzLjVjNi0xIDE1LTEgMjEgMCIgZmlsbD0ibm9uZSIvPjwvZz48L3N2Zz4=');
}
.cg-wrap piece.king.white {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0ibm9uZSIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik0yMi41IDExLjYzVjZNMjAgOGg1IiBzdHJva2UtbGluZWpvaW49Im1pdGVyIi8+PHBhdGggZD0iTTIyLjUgMjVzNC41LTcuNSAzLTEwLjVjMCAwLTEtMi41LTMtMi41cy0zIDIuNS0zIDIuNWMtMS41IDMgMyAxMC41IDMgMTAuNSIgZmlsbD0iI2ZmZiIgc3Ryb2tlLWxpbmVjYXA9ImJ1dHQiIHN0cm9rZS1saW5lam9pbj0ibWl0ZXIiLz48cGF0aCBkPSJNMTEuNSAzN2M1LjUgMy41IDE1LjUgMy41IDIxIDB2LTdzOS00LjUgNi0xMC41Yy00LTYuNS0xMy41LTMuNS0xNiA0VjI3di0zLjVjLTMuNS03LjUtMTMtMTAuNS0xNi00LTMgNiA1IDEwIDUgMTBWMzd6IiBmaWxsPSIjZmZmIi8+PHBhdGggZD0iTTExLjUgMzBjNS41LTMgMTUuNS0zIDIxIDBtLTIxIDMuNWM1LjUtMyAxNS41LTMgMjEgMG0tMjEgMy41YzUuNS0zIDE1LjUtMyAyMSAwIi8+PC9nPjwvc3ZnPg==');
}
.cg-wrap piece.pawn.black {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PHBhdGggZD0iTTIyLjUgOWMtMi4yMSAwLTQgMS43OS00IDQgMCAuODkuMjkgMS43MS43OCAyLjM4QzE3LjMzIDE2LjUgMTYgMTguNTkgMTYgMjFjMCAyLjAzLjk0IDMuODQgMi40MSA1LjAzLTMgMS4wNi03LjQxIDUuNTUtNy40MSAxMy40N2gyM2MwLTcuOTItNC40MS0xMi40MS03LjQxLTEzLjQ3IDEuNDctMS4xOSAyLjQxLTMgMi40MS01LjAzIDAtMi40MS0xLjMzLTQuNS0zLjI4LTUuNjIuNDktLjY3Ljc4LTEuNDkuNzgtMi4zOCAwLTIuMjEtMS43OS00LTQtNHoiIHN0cm9rZT0iIzAwMCIgc3Ryb2tlLXdpZHRoPSIxLjUiIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPjwvc3ZnPg==');
}
.cg-wrap piece.bishop.black {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0ibm9uZSIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxnIGZpbGw9IiMwMDAiIHN0cm9rZS1saW5lY2FwPSJidXR0Ij48cGF0aCBkPSJNOSAzNmMzLjM5LS45NyAxMC4xMS40MyAxMy41LTIgMy4zOSAyLjQzIDEwLjExIDEuMDMgMTMuNSAyIDAgMCAxLjY1LjU0IDMgMi0uNjguOTctMS42NS45OS0zIC41LTMuMzktLjk3LTEwLjExLjQ2LTEzLjUtMS0zLjM5IDEuNDYtMTAuMTEuMDMtMTMuNSAxLTEuMzU0LjQ5LTIuMzIzLjQ3LTMtLjUgMS4zNTQtMS45NCAzLTIgMy0yeiIvPjxwYXRoIGQ9Ik0xNSAzMmMyLjUgMi41IDEyLjUgMi41IDE1IDAgLjUtMS41IDAtMiAwLTIgMC0yLjUtMi41LTQtMi41LTQgNS41LTEuNSA2LTExLjUtNS0xNS41LTExIDQtMTAuNSAxNC01IDE1LjUgMCAwLTIuNSAxLjUtMi41IDQgMCAwLS41LjUgMCAyeiIvPjxwYXRoIGQ9Ik0yNSA4YTIuNSAyLjUgMCAxIDEtNSAwIDIuNSAyLjUgMCAxIDEgNSAweiIvPjwvZz48cGF0aCBkPSJNMTcuNSAyNmgxME0xNSAzMGgxNW0tNy41LTE0LjV2NU0yMCAxOGg1IiBzdHJva2U9IiNlY2VjZWMiIHN0cm9rZS1saW5lam9pbj0ibWl0ZXIiLz48L2c+PC9zdmc+');
}
.cg-wrap piece.knight.black {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0ibm9uZSIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik0yMiAxMGMxMC41IDEgMTYuNSA4IDE2IDI5SDE1YzAtOSAxMC02LjUgOC0yMSIgZmlsbD0iIzAwMCIvPjxwYXRoIGQ9Ik0yNCAxOGMuMzggMi45MS01LjU1IDcuMzctOCA5LTMgMi0yLjgyIDQuMzQtNSA0LTEuMDQyLS45NCAxLjQxLTMuMDQgMC0zLTEgMCAuMTkgMS4yMy0xIDItMSAwLTQuMDAzIDEtNC00IDAtMiA2LTEyIDYtMTJzMS44OS0xLjkgMi0zLjVjLS43My0uOTk0LS41LTItLjUtMyAxLTEgMyAyLjUgMyAyLjVoMnMuNzgtMS45OTIgMi41LTNjMSAwIDEgMyAxIDMiIGZpbGw9IiMwMDAiLz48cGF0aCBkPSJNOS41IDI1LjVhLjUuNSAwIDEgMS0xIDAgLjUuNSAwIDEgMSAxIDB6bTUuNDMzLTkuNzVhLjUgMS41IDMwIDEgMS0uODY2LS41LjUgMS41IDMwIDEgMSAuODY2LjV6IiBmaWxsPSIjZWNlY2VjIiBzdHJva2U9IiNlY2VjZWMiLz48cGF0aCBkPSJNMjQuNTUgMTAuNGwtLjQ1IDEuNDUuNS4xNWMzLjE1IDEgNS42NSAyLjQ5IDcuOSA2Ljc1UzM1Ljc1IDI5LjA2IDM1LjI1IDM5bC0uMDUuNWgyLjI1bC4wNS0uNWMuNS0xMC4wNi0uODgtMTYuODUtMy4yNS0yMS4zNC0yLjM3LTQuNDktNS43OS02LjY0LTkuMTktNy4xNmwtLjUxLS4xeiIgZmlsbD0iI2VjZWNlYyIgc3Ryb2tlPSJub25lIi8+PC9nPjwvc3ZnPg==');
}
.cg-wrap piece.rook.black {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik05IDM5aDI3di0zSDl2M3ptMy41LTdsMS41LTIuNWgxN2wxLjUgMi41aC0yMHptLS41IDR2LTRoMjF2NEgxMnoiIHN0cm9rZS1saW5lY2FwPSJidXR0Ii8+PHBhdGggZD0iTTE0IDI5LjV2LTEzaDE3djEzSDE0eiIgc3Ryb2tlLWxpbmVjYXA9ImJ1dHQiIHN0cm9rZS1saW5lam9pbj0ibWl0ZXIiLz48cGF0aCBkPSJNMTQgMTYuNUwxMSAxNGgyM2wtMyAyLjVIMTR6TTExIDE0VjloNHYyaDVWOWg1djJoNVY5aDR2NUgxMXoiIHN0cm9rZS1saW5lY2FwPSJidXR0Ii8+PHBhdGggZD0iTTEyIDM1LjVoMjFtLTIwLTRoMTltLTE4LTJoMTdtLTE3LTEzaDE3TTExIDE0aDIzIiBmaWxsPSJub25lIiBzdHJva2U9IiNlY2VjZWMiIHN0cm9rZS13aWR0aD0iMSIgc3Ryb2tlLWxpbmVqb2luPSJtaXRlciIvPjwvZz48L3N2Zz4=');
}
.cg-wrap piece.queen.black {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxnIHN0cm9rZT0ibm9uZSI+PGNpcmNsZSBjeD0iNiIgY3k9IjEyIiByPSIyLjc1Ii8+PGNpcmNsZSBjeD0iMTQiIGN5PSI5IiByPSIyLjc1Ii8+PGNpcmNsZSBjeD0iMjIuNSIgY3k9IjgiIHI9IjIuNzUiLz48Y2lyY2xlIGN4PSIzMSIgY3k9IjkiIHI9IjIuNzUiLz48Y2lyY2xlIGN4PSIzOSIgY3k9IjEyIiByPSIyLjc1Ii8+PC9nPjxwYXRoIGQ9Ik05IDI2YzguNS0xLjUgMjEtMS41IDI3IDBsMi41LTEyLjVMMzEgMjVsLS4zLTE0LjEtNS4yIDEzLjYtMy0xNC41LTMgMTQuNS01LjItMTMuNkwxNCAyNSA2LjUgMTMuNSA5IDI2eiIgc3Ryb2tlLWxpbmVjYXA9ImJ1dHQiLz48cGF0aCBkPSJNOSAyNmMwIDIgMS41IDIgMi41IDQgMSAxLjUgMSAxIC41IDMuNS0xLjUgMS0xLjUgMi41LTEuNSAyLjUtMS41IDEuNS41IDIuNS41IDIuNSA2LjUgMSAxNi41IDEgMjMgMCAwIDAgMS41LTEgMC0yLjUgMCAwIC41LTEuNS0xLTIuNS0uNS0yLjUtLjUtMiAuNS0zLjUgMS0yIDIuNS0yIDIuNS00LTguNS0xLjUtMTguNS0xLjUtMjcgMHoiIHN0cm9rZS1saW5lY2FwPSJidXR0Ii8+PHBhdGggZD0iTTExIDM4LjVhMzUgMzUgMSAwIDAgMjMgMCIgZmlsbD0ibm9uZSIgc3Ryb2tlLWxpbmVjYXA9ImJ1dHQiLz48cGF0aCBkPSJNMTEgMjlhMzUgMzUgMSAwIDEgMjMgMG0tMjEuNSAyLjVoMjBtLTIxIDNhMzUgMzUgMSAwIDAgMjIgMG0tMjMgM2EzNSAzNSAxIDAgMCAyNCAwIiBmaWxsPSJub25lIiBzdHJva2U9IiNlY2VjZWMiLz48L2c+PC9zdmc+');
}
.cg-wrap piece.king.black {
  background-image: url('data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHdpZHRoPSI0NSIgaGVpZ2h0PSI0NSI+PGcgZmlsbD0ibm9uZSIgZmlsbC1ydWxlPSJldmVub2RkIiBzdHJva2U9IiMwMDAiIHN0cm9rZS13aWR0aD0iMS41IiBzdHJva2UtbGluZWNhcD0icm91bmQiIHN0cm9rZS1saW5lam9pbj0icm91bmQiPjxwYXRoIGQ9Ik0yMi41IDExLjYzVjYiIHN0cm9rZS1saW5lam9pbj0ibWl0ZXIiLz48cGF0aCBkPSJNMjIuNSAyNXM0LjUtNy41IDMtMTAuNWMwIDAtMS0yLjUtMy0yLjVzLTMgMi41LTMgMi41Yy0xLjUgMyAzIDEwLjUgMyAxMC41IiBmaWxsPSIjMDAwIiBzdHJva2UtbGluZWNhcD0iYnV0dCIgc3Ryb2tlLWxpbmVqb2luPSJtaXRlciIvPjxwYXRoIGQ9Ik0xMS41IDM3YzUuNSAzLjUgMTUuNSAzLjUgMjEgMHYtN3M5LTQuNSA2LTEwLjVjLTQtNi41LTEzLjUtMy41LTE2IDRWMjd2LTMuNWMtMy41LTcuNS0xMy0xMC41LTE2LTQtMyA2IDUgMTAgNSAxMFYzN3oiIGZpbGw9IiMwMDAiLz48cGF0aCBkPSJNMjAgOGg1IiBzdHJva2UtbGluZWpvaW49Im1pdGVyIi8+PHBhdGggZD0iTTMyIDI5LjVzOC41LTQgNi4wMy05LjY1QzM0LjE1IDE0IDI1IDE4IDIyLjUgMjQuNWwuMDEgMi4xLS4wMS0yLjFDMjAgMTggOS45MDYgMTQgNi45OTcgMTkuODVjLTIuNDk3IDUuNjUgNC44NTMgOSA0Ljg1MyA5IiBzdHJva2U9IiNlY2VjZWMiLz48cGF0aCBkPSJNMTEuNSAzMGM1LjUtMyAxNS41LTMgMjEgMG0tMjEgMy41YzUuNS0zIDE1LjUtMyAyMSAwbS0yMSAzLjVjNS41LTMgMTUuNS0zIDIxIDAiIHN0cm9rZT0iI2VjZWNlYyIvPjwvZz48L3N2Zz4=');
}
`;var re,I,Lt,Ir,$e=0,Er=[],x=w,xr=x.__b,vr=x.__r,Lr=x.diffed,Nr=x.__c,Ar=x.unmount,Tr=x.__;function we(t,e){x.__h&&x.__h(I,t,$e||e),$e=0;var r=I.__H||(I.__H={__:[],__h:[]});return t>=r.__.length&&r.__.push({}),r.__[t]}function Z(t){return $e=1,Tn(Pr,t)}function Tn(t,e,r){var n=we(re++,2);if(n.t=t,!n.__c&&(n.__=[r?r(e):Pr(void 0,e),function(a){var u=n.__N?n.__N[0]:n.__[0],p=n.t(u,a);u!==p&&(n.__N=[p,n.__[1]],n.__c.setState({}))}],n.__c=I,!I.__f)){var i=function(a,u,p){if(!n.__c.__H)return!0;var h=!1,f=n.__c.props!==a;if(n.__c.__H.__.some(function(d){if(d.__N){h=!0;var b=d.__[0];d.__=d.__N,d.__N=void 0,b!==d.__[0]&&(f=!0)}}),o){var l=o.call(this,a,u,p);return h?l||f:l}return!h||f};I.__f=!0;var o=I.shouldComponentUpdate,s=I.componentWillUpdate;I.componentWillUpdate=function(a,u,p){if(this.__e){var h=o;o=void 0,i(a,u,p),o=h}s&&s.call(this,a,u,p)},I.shouldComponentUpdate=i}return n.__N||n.__}function Se(t,e){var r=we(re++,3);!x.__s&&At(r.__H,e)&&(r.__=t,r.u=e,I.__H.__h.push(r))}function Ie(t,e){var r=we(re++,4);!x.__s&&At(r.__H,e)&&(r.__=t,r.u=e,I.__h.push(r))}function jr(t){return $e=5,Dn(function(){return{current:t}},[])}function Dn(t,e){var r=we(re++,7);return At(r.__H,e)&&(r.__=t(),r.__H=e,r.__h=t),r.__}function Cr(t){var e=we(re++,10),r=Z();return e.__=t,I.componentDidCatch||(I.componentDidCatch=function(n,i){e.__&&e.__(n,i),r[1](n)}),[r[0],function(){r[1](void 0)}]}function En(){for(var t;t=Er.shift();){var e=t.__H;if(t.__P&&e)try{e.__h.some(qe),e.__h.some(Nt),e.__h=[]}catch(r){e.__h=[],x.__e(r,t.__v)}}}x.__b=function(t){I=null,xr&&xr(t)},x.__=function(t,e){t&&e.__k&&e.__k.__m&&(t.__m=e.__k.__m),Tr&&Tr(t,e)},x.__r=function(t){vr&&vr(t),re=0;var e=(I=t.__c).__H;e&&(Lt===I?(e.__h=[],I.__h=[],e.__.some(function(r){r.__N&&(r.__=r.__N),r.u=r.__N=void 0})):(e.__h.some(qe),e.__h.some(Nt),e.__h=[],re=0)),Lt=I},x.diffed=function(t){Lr&&Lr(t);var e=t.__c;e&&e.__H&&(e.__H.__h.length&&(Er.push(e)!==1&&Ir===x.requestAnimationFrame||((Ir=x.requestAnimationFrame)||jn)(En)),e.__H.__.some(function(r){r.u&&(r.__H=r.u,r.u=void 0)})),Lt=I=null},x.__c=function(t,e){e.some(function(r){try{r.__h.some(qe),r.__h=r.__h.filter(function(n){return!n.__||Nt(n)})}catch(n){e.some(function(i){i.__h&&(i.__h=[])}),e=[],x.__e(n,r.__v)}}),Nr&&Nr(t,e)},x.unmount=function(t){Ar&&Ar(t);var e,r=t.__c;r&&r.__H&&(r.__H.__.some(function(n){try{qe(n)}catch(i){e=i}}),r.__H=void 0,e&&x.__e(e,r.__v))};var Dr=typeof requestAnimationFrame=="function";function jn(t){var e,r=function(){clearTimeout(n),Dr&&cancelAnimationFrame(e),setTimeout(t)},n=setTimeout(r,35);Dr&&(e=requestAnimationFrame(r))}function qe(t){var e=I,r=t.__c;typeof r=="function"&&(t.__c=void 0,r()),I=e}function Nt(t){var e=I;t.__c=t.__(),I=e}function At(t,e){return!t||t.length!==e.length||e.some(function(r,n){return r!==t[n]})}function Pr(t,e){return typeof e=="function"?e(t):e}var de=class extends Error{constructor(r,n){super(n);this.code=r}code},Rr=t=>({code:t instanceof de?t.code:"failed",message:t instanceof Error?t.message:String(t)}),Je={code:"outdated",message:"The extension was updated or turned off. Reload the page."},Xe=()=>!chrome.runtime?.id;async function P(t,...e){let r;try{r=await chrome.runtime.sendMessage({name:t,args:e})}catch{if(Xe())throw new de(Je.code,Je.message)}if(!r)throw new de("unavailable","The browser interrupted the request.");if("trouble"in r)throw new de(r.trouble.code,r.trouble.message);return r.value}var Cn={pending:1e3,unreachable:3e3,unavailable:1e4,too_many:3e4};function zr(){let[t,e]=Z();return Se(()=>{let r=()=>{nr().then(e)};return chrome.storage.onChanged.addListener(r),r(),()=>chrome.storage.onChanged.removeListener(r)},[]),t}function O(t,e,{every:r,after:n=0}={}){let[i,o]=Z({});return Se(()=>{if(t===null)return;let s=!0,a=async()=>{let p=await e().then(f=>({value:f}),f=>({trouble:Rr(f)}));if(!s)return;o({...p,key:t});let h=(p.trouble&&Cn[p.trouble.code])??r;h&&(u=setTimeout(a,h))},u=setTimeout(a,n);return()=>{s=!1,clearTimeout(u),o({})}},[t]),i.key===t?i:{}}var Ur=`/* Players */
.player h2 {
  overflow: hidden;
  color: var(--clear);
  font-weight: 600;
  white-space: nowrap;
  text-overflow: ellipsis;
}

.disc {
  display: inline-block;
  width: 10px;
  height: 10px;
  margin-right: 6px;
  border: 1px solid #888;
  border-radius: 50%;
  background: #fff;

  .black & {
    background: #111;
  }
}

.level {
  white-space: nowrap;

  .player & {
    font-size: 12px;
  }
}

.master {
  display: inline-block;
  color: var(--likely);
}

.others {
  display: block;
  font-size: 12px;
}

.sureness {
  padding: 0 5px;
  border: 1px solid var(--border);
  border-radius: 3px;
  color: var(--dim);
  font-size: 11px;
  white-space: nowrap;
}

.traits {
  display: flex;
  flex-wrap: wrap;
  gap: 3px;
  align-content: start;
  margin-top: 3px;

  li {
    padding: 0 6px;
    border-radius: 3px;
    background: color-mix(in srgb, var(--likely) 16%, transparent);
    font-size: 12px;
  }
}

/* The position */
.position {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
}

.last-move b {
  color: var(--clear);
}

.surprise {
  color: var(--played);
}

.prospects {
  display: flex;
  gap: 10px;
  min-height: 118px;
  align-items: start;

  > :last-child {
    flex: 1;
    min-width: 0;
  }

  .small-board {
    width: min(50%, 160px);
  }
}

.odds {
  display: grid;
  grid-template-columns: minmax(3em, auto) 1fr 2.7em;
  gap: 2px 6px;
  margin-top: 2px;
  font-variant-numeric: tabular-nums;

  li {
    display: grid;
    grid-column: 1 / -1;
    grid-template-columns: subgrid;
    align-items: center;

    > :last-child {
      text-align: right;
    }
  }

  b {
    white-space: nowrap;
  }

  .played {
    --likely: var(--played);
    color: var(--played);
  }
}

.bar {
  position: relative;
  height: 6px;
  overflow: hidden;
  border-radius: 3px;
  background: color-mix(in srgb, var(--font) 14%, transparent);

  span {
    position: absolute;
    inset-block: 0;
    background: var(--likely);
  }
}

.small-board {
  position: relative;
  display: grid;
  flex: none;
  grid-template: repeat(8, 1fr) / repeat(8, 1fr);
  aspect-ratio: 1;
  overflow: hidden;
  border-radius: 3px;
  background: repeating-conic-gradient(#b58863 0 25%, #f0d9b5 0 50%) 0 0 / 25% 25%;

  > * {
    background-size: cover;
  }

  .moved {
    background: #9bc70069;
  }

  .arrows {
    position: absolute;
    width: 100%;
    height: 100%;
  }
}

.lens {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  gap: 5px 10px;
  white-space: nowrap;

  input,
  select {
    flex: 1;
    min-width: 0;
  }

  label:not(.chosen) input {
    accent-color: #888;
  }

  .ask {
    grid-column: 1 / -1;
  }
}

.graph {
  display: flex;
  border-radius: 3px;
  background: var(--band);
  cursor: pointer;

  svg {
    flex: 1;
    min-width: 0;
    height: 56px;
  }

  .caption {
    padding-block: 2px;
    font-size: 11px;
    text-align: center;
    writing-mode: vertical-rl;
    rotate: 180deg;
  }

  .move {
    fill: var(--dim);
  }

  .peak {
    fill: var(--played);
  }

  .cursor {
    fill: var(--link);
    opacity: 0.35;
  }
}

/* A profile's card */
.card {
  display: flex;
  flex-wrap: wrap;
  gap: 14px 28px;
  padding: 14px 16px 16px;

  > * {
    flex: 2 1 420px;
  }

  > .notice {
    flex-basis: 100%;
  }

  .summary {
    display: grid;
    flex: 1 1 300px;
    gap: 7px;
    align-content: start;
  }

  h2 {
    color: var(--clear);
    font-size: 17px;
  }
}

.habits {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(130px, 1fr));
  gap: 14px;
  font-size: 13px;

  li {
    display: flex;
    flex-direction: column;
    gap: 2px;
  }

  .small-board {
    margin-bottom: 4px;
  }

  b {
    color: var(--clear);
  }
}
`;var Hr=`/* The box and its controls. Colours are Lichess's own variables, with its defaults behind them. */
.panel {
  --box: var(--c-bg-box, light-dark(#fff, #262421));
  --band: var(--c-bg-zebra, light-dark(#f7f6f5, #33312e));
  --font: var(--c-font, light-dark(#4d4d4d, #bababa));
  --dim: light-dark(#6e6e6e, #999);
  --clear: light-dark(#1f1f1f, #e3e3e3);
  --border: var(--c-border, light-dark(#d9d9d9, #404040));
  --link: var(--c-primary, light-dark(#1b78d0, #3692e7));
  --likely: light-dark(#0b7a6e, #3fb8a9);
  --played: light-dark(#c24605, #f07c33);
  color-scheme: dark;
  color: var(--font);
  background: var(--box);
  font-size: 13px;
  line-height: 1.4;
  text-align: left;
  overflow: hidden;

  &.light {
    color-scheme: light;
  }
}

.on-game,
.on-unknown {
  border-radius: 6px;
  box-shadow:
    0 2px 2px #00000024,
    0 1px 5px #0000001f;
}

.on-game {
  margin-top: 12px;

  /* Beside the board, a taller panel would push Lichess's own controls off the screen. */
  .content {
    max-height: max(320px, 100vh - 280px);
    overflow-y: auto;
    scrollbar-width: thin;
    scrollbar-color: var(--dim) transparent;
  }
}

.on-profile {
  border-top: 1px solid var(--border);
  font-size: 14px;
}

/* Where the board is on such a page is not known, so clicks pass through all but the button. */
.on-unknown {
  position: fixed;
  inset: auto auto 12px 12px;
  z-index: 100;
  max-width: 260px;
  pointer-events: none;

  .fold {
    flex: none;
    pointer-events: auto;
  }
}

* {
  box-sizing: border-box;
}

h2,
h3,
p,
ol,
ul {
  margin: 0;
  padding: 0;
  font: inherit;
  list-style: none;
}

h3,
.dim {
  color: var(--dim);
}

h3,
.small {
  font-size: 12px;
}

b {
  font-weight: 600;
}

button {
  padding: 0;
  border: 0;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}

a,
.link {
  color: var(--link);
  text-decoration: none;

  &:hover {
    text-decoration: underline;
  }

  &[aria-disabled="true"] {
    color: var(--dim);
    text-decoration: none;
    cursor: default;
  }
}

:focus-visible {
  outline: 2px solid var(--link);
  outline-offset: -2px;
}

input {
  margin: 0;
  accent-color: var(--likely);
}

select {
  padding: 2px 4px;
  border: 1px solid var(--border);
  border-radius: 4px;
  background: light-dark(#f7f6f5, #33312e);
  color: inherit;
  font: inherit;
}

header {
  display: flex;
  background: var(--band);

  button {
    padding: 6px 12px;

    &:hover {
      color: var(--link);
    }
  }

  .quiet {
    color: var(--dim);
    font-size: 12px;
  }
}

.fold {
  display: flex;
  flex: 1;
  gap: 6px;
  align-items: center;
  font-weight: 600;

  &::after {
    content: "";
    border: 4px solid transparent;
    border-top-color: var(--dim);
    translate: 0 3px;
  }

  &[aria-expanded="false"]::after {
    rotate: -90deg;
    translate: 3px 1px;
  }
}

.logo {
  width: 16px;
  fill: none;
  stroke: var(--likely);
  stroke-width: 2.4;
  stroke-linecap: round;
}

.content > :is(.block, .notice) {
  padding: 7px 12px;

  &:not(:first-child) {
    border-top: 1px solid var(--border);
  }
}

.notice {
  color: var(--dim);
  overflow-wrap: anywhere;

  .link {
    display: block;
  }
}

.row {
  display: flex;
  gap: 8px;
  align-items: center;
  justify-content: space-between;

  > label {
    display: flex;
    gap: 4px;
    align-items: center;
  }
}
`;var Ke=["white","black"],q=[800,1100,1400,1700,2e3,2300,2600];var xe=t=>t.charAt(0).toUpperCase()+t.slice(1),ve=(t,e)=>`${t.toLocaleString("en")} ${e}${t===1?"":"s"}`,G=t=>t<.005?"<1%":t>=.995&&t<1?">99%":`${Math.round(t*100)}%`,$=(t,e)=>`${Math.ceil(t/2)}${t%2?".":"\u2026"}\xA0${e}`,Tt=t=>t.name!=="?"&&!t.ai_level;function Zr(t){return t.ai_level?`Lichess AI level ${t.ai_level}`:Tt(t)?t.name:"Anonymous"}var zn=1e4,Un=45e3,Hn=2e3,et={first:250,most:1e4};function Or(t,e,r){let[n,i]=Z({});return Se(()=>{if(t===null)return;let o=Zn({type:"follow",id:e,claims:r},s=>i({...s,key:t}));return()=>{o(),i({})}},[t]),n.key===t?n:{}}function Zn(t,e){let r,n,[i,o,s,a]=[0,et.first,0,0];function u(_={}){clearTimeout(a),n=void 0,e(_)}function p(){if(Xe())return u({trouble:Je});r=chrome.runtime.connect(),i=Date.now(),r.onMessage.addListener(h),r.onDisconnect.addListener(f),r.postMessage(t)}function h(_){i=Date.now(),_.type==="game"?(clearTimeout(a),o=et.first,n={..._,plies:[...n?.plies.slice(0,_.first)??[],..._.plies]},e({value:n})):_.type==="waiting"?u({trouble:_}):_.type==="closed"?n&&u():_.type==="trouble"&&(u({trouble:_.trouble}),d())}function f(){chrome.runtime?.lastError,n&&o===et.first&&(a=setTimeout(u,Hn)),d()}function l(){clearTimeout(s),Xe()||r?.disconnect(),r=void 0}function d(){l(),s=setTimeout(p,o),o=Math.min(2*o,et.most)}let b=setInterval(()=>{if(r){if(Date.now()-i>Un)return h({type:"trouble",trouble:{code:"unreachable",message:"The server has gone silent. Trying again\u2026"}});try{r.postMessage({type:"ping"})}catch{f()}}},zn);return p(),()=>{clearInterval(b),clearTimeout(a),l()}}var tt=(t,e)=>{let r=m.empty();for(let n of e){let i=t+n;0<=i&&i<64&&Math.abs(E(t)-E(i))<=2&&(r=r.with(i))}return r},J=t=>{let e=[];for(let r=0;r<64;r++)e[r]=t(r);return e},On=J(t=>tt(t,[-9,-8,-7,-1,1,7,8,9])),Gn=J(t=>tt(t,[-17,-15,-10,-6,6,10,15,17])),Bn={white:J(t=>tt(t,[7,9])),black:J(t=>tt(t,[-7,-9]))},Le=t=>On[t],Ne=t=>Gn[t],Ae=(t,e)=>Bn[t][e],Dt=J(t=>m.fromFile(E(t)).without(t)),Et=J(t=>m.fromRank(U(t)).without(t)),jt=J(t=>{let e=new m(134480385,2151686160),r=8*(U(t)-E(t));return(r>=0?e.shl64(r):e.shr64(-r)).without(t)}),Ct=J(t=>{let e=new m(270549120,16909320),r=8*(U(t)+E(t)-7);return(r>=0?e.shl64(r):e.shr64(-r)).without(t)}),Pt=(t,e,r)=>{let n=e.intersect(r),i=n.minus64(m.fromSquare(t)),o=n.bswap64().minus64(m.fromSquare(56^t));return i.xor(o.bswap64()).intersect(e)},Wn=(t,e)=>{let r=Et[t],n=r.intersect(e),i=n.minus64(m.fromSquare(t)),o=n.rbit64().minus64(m.fromSquare(63-t));return i.xor(o.rbit64()).intersect(r)},ne=(t,e)=>Pt(t,jt[t],e).xor(Pt(t,Ct[t],e)),ie=(t,e)=>Pt(t,Dt[t],e).xor(Wn(t,e)),rt=(t,e)=>ne(t,e).xor(ie(t,e));var Rt=(t,e)=>{let r=m.fromSquare(e);return Et[t].intersects(r)?Et[t].with(t):Ct[t].intersects(r)?Ct[t].with(t):jt[t].intersects(r)?jt[t].with(t):Dt[t].intersects(r)?Dt[t].with(t):m.empty()},me=(t,e)=>Rt(t,e).intersect(m.full().shl64(t).xor(m.full().shl64(e))).withoutFirst();var X;(function(t){t.Empty="ERR_EMPTY",t.OppositeCheck="ERR_OPPOSITE_CHECK",t.PawnsOnBackrank="ERR_PAWNS_ON_BACKRANK",t.Kings="ERR_KINGS",t.Variant="ERR_VARIANT"})(X||(X={}));var K=class extends Error{},Qn=(t,e,r,n)=>r[e].intersect(ie(t,n).intersect(r.rooksAndQueens()).union(ne(t,n).intersect(r.bishopsAndQueens())).union(Ne(t).intersect(r.knight)).union(Le(t).intersect(r.king)).union(Ae(N(e),t).intersect(r.pawn))),nt=class t{constructor(){}static default(){let e=new t;return e.castlingRights=m.corners(),e.rook={white:{a:0,h:7},black:{a:56,h:63}},e.path={white:{a:new m(14,0),h:new m(96,0)},black:{a:new m(0,234881024),h:new m(0,1610612736)}},e}static empty(){let e=new t;return e.castlingRights=m.empty(),e.rook={white:{a:void 0,h:void 0},black:{a:void 0,h:void 0}},e.path={white:{a:m.empty(),h:m.empty()},black:{a:m.empty(),h:m.empty()}},e}clone(){let e=new t;return e.castlingRights=this.castlingRights,e.rook={white:{a:this.rook.white.a,h:this.rook.white.h},black:{a:this.rook.black.a,h:this.rook.black.h}},e.path={white:{a:this.path.white.a,h:this.path.white.h},black:{a:this.path.black.a,h:this.path.black.h}},e}add(e,r,n,i){let o=Ve(e,r),s=Qe(e,r);this.castlingRights=this.castlingRights.with(i),this.rook[e][r]=i,this.path[e][r]=me(i,s).with(s).union(me(n,o).with(o)).without(n).without(i)}static fromSetup(e){let r=t.empty(),n=e.castlingRights.intersect(e.board.rook);for(let i of C){let o=m.backrank(i),s=e.board.kingOf(i);if(!y(s)||!o.has(s))continue;let a=n.intersect(e.board[i]).intersect(o),u=a.first();y(u)&&u<s&&r.add(i,"a",s,u);let p=a.last();y(p)&&s<p&&r.add(i,"h",s,p)}return r}discardRook(e){if(this.castlingRights.has(e)){this.castlingRights=this.castlingRights.without(e);for(let r of C)for(let n of sr)this.rook[r][n]===e&&(this.rook[r][n]=void 0)}}discardColor(e){this.castlingRights=this.castlingRights.diff(m.backrank(e)),this.rook[e].a=void 0,this.rook[e].h=void 0}},zt=class{constructor(e){this.rules=e}reset(){this.board=Y.default(),this.pockets=void 0,this.turn="white",this.castles=nt.default(),this.epSquare=void 0,this.remainingChecks=void 0,this.halfmoves=0,this.fullmoves=1}setupUnchecked(e){this.board=e.board.clone(),this.board.promoted=m.empty(),this.pockets=void 0,this.turn=e.turn,this.castles=nt.fromSetup(e),this.epSquare=Yn(this,e.epSquare),this.remainingChecks=void 0,this.halfmoves=e.halfmoves,this.fullmoves=e.fullmoves}kingAttackers(e,r,n){return Qn(e,r,this.board,n)}playCaptureAt(e,r){this.halfmoves=0,r.role==="rook"&&this.castles.discardRook(e),this.pockets&&this.pockets[N(r.color)][r.promoted?"pawn":r.role]++}ctx(){let e=this.isVariantEnd(),r=this.board.kingOf(this.turn);if(!y(r))return{king:r,blockers:m.empty(),checkers:m.empty(),variantEnd:e,mustCapture:!1};let n=ie(r,m.empty()).intersect(this.board.rooksAndQueens()).union(ne(r,m.empty()).intersect(this.board.bishopsAndQueens())).intersect(this.board[N(this.turn)]),i=m.empty();for(let s of n){let a=me(r,s).intersect(this.board.occupied);a.moreThanOne()||(i=i.union(a))}let o=this.kingAttackers(r,N(this.turn),this.board.occupied);return{king:r,blockers:i,checkers:o,variantEnd:e,mustCapture:!1}}clone(){var e,r;let n=new this.constructor;return n.board=this.board.clone(),n.pockets=(e=this.pockets)===null||e===void 0?void 0:e.clone(),n.turn=this.turn,n.castles=this.castles.clone(),n.epSquare=this.epSquare,n.remainingChecks=(r=this.remainingChecks)===null||r===void 0?void 0:r.clone(),n.halfmoves=this.halfmoves,n.fullmoves=this.fullmoves,n}validate(){if(this.board.occupied.isEmpty())return g.err(new K(X.Empty));if(this.board.king.size()!==2)return g.err(new K(X.Kings));if(!y(this.board.kingOf(this.turn)))return g.err(new K(X.Kings));let e=this.board.kingOf(N(this.turn));return y(e)?this.kingAttackers(e,this.turn,this.board.occupied).nonEmpty()?g.err(new K(X.OppositeCheck)):m.backranks().intersects(this.board.pawn)?g.err(new K(X.PawnsOnBackrank)):g.ok(void 0):g.err(new K(X.Kings))}dropDests(e){return m.empty()}dests(e,r){if(r=r||this.ctx(),r.variantEnd)return m.empty();let n=this.board.get(e);if(!n||n.color!==this.turn)return m.empty();let i,o;if(n.role==="pawn"){i=Ae(this.turn,e).intersect(this.board[N(this.turn)]);let s=this.turn==="white"?8:-8,a=e+s;if(0<=a&&a<64&&!this.board.occupied.has(a)){i=i.with(a);let u=this.turn==="white"?e<16:e>=48,p=a+s;u&&!this.board.occupied.has(p)&&(i=i.with(p))}y(this.epSquare)&&qn(this,e,r)&&(o=m.fromSquare(this.epSquare))}else n.role==="bishop"?i=ne(e,this.board.occupied):n.role==="knight"?i=Ne(e):n.role==="rook"?i=ie(e,this.board.occupied):n.role==="queen"?i=rt(e,this.board.occupied):i=Le(e);if(i=i.diff(this.board[this.turn]),y(r.king)){if(n.role==="king"){let s=this.board.occupied.without(e);for(let a of i)this.kingAttackers(a,N(this.turn),s).nonEmpty()&&(i=i.without(a));return i.union(Gr(this,"a",r)).union(Gr(this,"h",r))}if(r.checkers.nonEmpty()){let s=r.checkers.singleSquare();if(!y(s))return m.empty();i=i.intersect(me(s,r.king).with(s))}r.blockers.has(e)&&(i=i.intersect(Rt(e,r.king)))}return o&&(i=i.union(o)),i}isVariantEnd(){return!1}variantOutcome(e){}hasInsufficientMaterial(e){return this.board[e].intersect(this.board.pawn.union(this.board.rooksAndQueens())).nonEmpty()?!1:this.board[e].intersects(this.board.knight)?this.board[e].size()<=2&&this.board[N(e)].diff(this.board.king).diff(this.board.queen).isEmpty():this.board[e].intersects(this.board.bishop)?(!this.board.bishop.intersects(m.darkSquares())||!this.board.bishop.intersects(m.lightSquares()))&&this.board.pawn.isEmpty()&&this.board.knight.isEmpty():!0}toSetup(){var e,r;return{board:this.board.clone(),pockets:(e=this.pockets)===null||e===void 0?void 0:e.clone(),turn:this.turn,castlingRights:this.castles.castlingRights,epSquare:Fn(this),remainingChecks:(r=this.remainingChecks)===null||r===void 0?void 0:r.clone(),halfmoves:Math.min(this.halfmoves,150),fullmoves:Math.min(Math.max(this.fullmoves,1),9999)}}isInsufficientMaterial(){return C.every(e=>this.hasInsufficientMaterial(e))}hasDests(e){e=e||this.ctx();for(let r of this.board[this.turn])if(this.dests(r,e).nonEmpty())return!0;return this.dropDests(e).nonEmpty()}isLegal(e,r){if(te(e))return!this.pockets||this.pockets[this.turn][e.role]<=0||e.role==="pawn"&&m.backranks().has(e.to)?!1:this.dropDests(r).has(e.to);{if(e.promotion==="pawn"||e.promotion==="king"&&this.rules!=="antichess"||!!e.promotion!==(this.board.pawn.has(e.from)&&m.backranks().has(e.to)))return!1;let n=this.dests(e.from,r);return n.has(e.to)||n.has($n(this,e).to)}}isCheck(){let e=this.board.kingOf(this.turn);return y(e)&&this.kingAttackers(e,N(this.turn),this.board.occupied).nonEmpty()}isEnd(e){return(e?e.variantEnd:this.isVariantEnd())?!0:this.isInsufficientMaterial()||!this.hasDests(e)}isCheckmate(e){return e=e||this.ctx(),!e.variantEnd&&e.checkers.nonEmpty()&&!this.hasDests(e)}isStalemate(e){return e=e||this.ctx(),!e.variantEnd&&e.checkers.isEmpty()&&!this.hasDests(e)}outcome(e){let r=this.variantOutcome(e);return r||(e=e||this.ctx(),this.isCheckmate(e)?{winner:N(this.turn)}:this.isInsufficientMaterial()||this.isStalemate(e)?{winner:void 0}:void 0)}allDests(e){e=e||this.ctx();let r=new Map;if(e.variantEnd)return r;for(let n of this.board[this.turn])r.set(n,this.dests(n,e));return r}play(e){let r=this.turn,n=this.epSquare,i=Br(this,e);if(this.epSquare=void 0,this.halfmoves+=1,r==="black"&&(this.fullmoves+=1),this.turn=N(r),te(e))this.board.set(e.to,{role:e.role,color:r}),this.pockets&&this.pockets[r][e.role]--,e.role==="pawn"&&(this.halfmoves=0);else{let o=this.board.take(e.from);if(!o)return;let s;if(o.role==="pawn"){this.halfmoves=0,e.to===n&&(s=this.board.take(e.to+(r==="white"?-8:8)));let a=e.from-e.to;Math.abs(a)===16&&8<=e.from&&e.from<=55&&(this.epSquare=e.from+e.to>>1),e.promotion&&(o.role=e.promotion,o.promoted=!!this.pockets)}else if(o.role==="rook")this.castles.discardRook(e.from);else if(o.role==="king"){if(i){let a=this.castles.rook[r][i];if(y(a)){let u=this.board.take(a);this.board.set(Ve(r,i),o),u&&this.board.set(Qe(r,i),u)}}this.castles.discardColor(r)}if(!i){let a=this.board.set(e.to,o)||s;a&&this.playCaptureAt(e.to,a)}}this.remainingChecks&&this.isCheck()&&(this.remainingChecks[r]=Math.max(this.remainingChecks[r]-1,0))}},it=class extends zt{constructor(){super("chess")}static default(){let e=new this;return e.reset(),e}static fromSetup(e){let r=new this;return r.setupUnchecked(e),r.validate().map(n=>r)}clone(){return super.clone()}},Yn=(t,e)=>{if(!y(e))return;let r=t.turn==="white"?5:2,n=t.turn==="white"?8:-8;if(U(e)!==r||t.board.occupied.has(e+n))return;let i=e-n;if(!(!t.board.pawn.has(i)||!t.board[N(t.turn)].has(i)))return e},Fn=t=>{if(!y(t.epSquare))return;let e=t.ctx(),n=t.board.pieces(t.turn,"pawn").intersect(Ae(N(t.turn),t.epSquare));for(let i of n)if(t.dests(i,e).has(t.epSquare))return t.epSquare},qn=(t,e,r)=>{if(!y(t.epSquare)||!Ae(t.turn,e).has(t.epSquare))return!1;if(!y(r.king))return!0;let n=t.turn==="white"?8:-8,i=t.epSquare-n;return t.kingAttackers(r.king,N(t.turn),t.board.occupied.toggle(e).toggle(i).with(t.epSquare)).without(i).isEmpty()},Gr=(t,e,r)=>{if(!y(r.king)||r.checkers.nonEmpty())return m.empty();let n=t.castles.rook[t.turn][e];if(!y(n))return m.empty();if(t.castles.path[t.turn][e].intersects(t.board.occupied))return m.empty();let i=Ve(t.turn,e),o=me(r.king,i),s=t.board.occupied.without(r.king);for(let p of o)if(t.kingAttackers(p,N(t.turn),s).nonEmpty())return m.empty();let a=Qe(t.turn,e),u=t.board.occupied.toggle(r.king).toggle(n).toggle(a);return t.kingAttackers(i,N(t.turn),u).nonEmpty()?m.empty():m.fromSquare(n)};var Br=(t,e)=>{if(te(e))return;let r=e.to-e.from;if(!(Math.abs(r)!==2&&!t.board[t.turn].has(e.to))&&t.board.king.has(e.from))return r>0?"h":"a"},$n=(t,e)=>{let r=Br(t,e);if(!r)return e;let n=t.castles.rook[t.turn][r];return{from:e.from,to:y(n)?n:e.to}};var Jn=(t,e)=>{let r="";if(te(e))e.role!=="pawn"&&(r=ue(e.role).toUpperCase()),r+="@"+pe(e.to);else{let n=t.board.getRole(e.from);if(!n)return"--";if(n==="king"&&(t.board[t.turn].has(e.to)||Math.abs(e.to-e.from)===2))r=e.to>e.from?"O-O":"O-O-O";else{let i=t.board.occupied.has(e.to)||n==="pawn"&&E(e.from)!==E(e.to);if(n!=="pawn"){r=ue(n).toUpperCase();let o;if(n==="king"?o=Le(e.to).intersect(t.board.king):n==="queen"?o=rt(e.to,t.board.occupied).intersect(t.board.queen):n==="rook"?o=ie(e.to,t.board.occupied).intersect(t.board.rook):n==="bishop"?o=ne(e.to,t.board.occupied).intersect(t.board.bishop):o=Ne(e.to).intersect(t.board.knight),o=o.intersect(t.board[t.turn]).without(e.from),o.nonEmpty()){let s=t.ctx();for(let a of o)t.dests(a,s).has(e.to)||(o=o.without(a));if(o.nonEmpty()){let a=!1,u=o.intersects(m.fromRank(U(e.from)));o.intersects(m.fromFile(E(e.from)))?a=!0:u=!0,u&&(r+=ce[E(e.from)]),a&&(r+=Oe[U(e.from)])}}}else i&&(r=ce[E(e.from)]);i&&(r+="x"),r+=pe(e.to),e.promotion&&(r+="="+ue(e.promotion).toUpperCase())}}return r},Xn=(t,e)=>{var r;let n=Jn(t,e);return t.play(e),!((r=t.outcome())===null||r===void 0)&&r.winner?n+"#":t.isCheck()?n+"+":n};var Wr=(t,e)=>Xn(t.clone(),e);var Ut=5;function Vr(t,e){let r=Ht(e);return Object.fromEntries(Object.entries(t.by_rating).map(([n,i])=>[n,i[r]??0]))}function Ht(t){let e=q.map(r=>Math.abs(r-t));return e.indexOf(Math.min(...e))}function Qr(t,e,r){let n=Object.entries(e).sort(([,a],[,u])=>u-a),i=n.slice(0,Ut),o=n.slice(Ut).find(([a])=>a===r);o&&(i[Ut-1]=o);let s=it.fromSetup(Ye(t).unwrap()).unwrap();return i.map(([a,u])=>{let p=ar(a);return{uci:a,p:u,san:p?Wr(s,p):a}})}var Kn=0;function c(t,e,r,n,i,o){e||(e={});var s,a,u=e;if("ref"in u)for(a in u={},e)a=="ref"?s=e[a]:u[a]=e[a];var p={type:t,props:u,key:r,ref:s,__k:null,__:null,__b:0,__e:null,__c:null,constructor:void 0,__v:--Kn,__i:-1,__u:0,__source:i,__self:o};if(typeof t=="function"&&(s=t.defaultProps))for(a in s)u[a]===void 0&&(u[a]=s[a]);return w.vnode&&w.vnode(p),p}var ei=.04,[ti,ri]=["#0b7a6e","#d4500a"];function Yr(t,e){let r=e==="white"?t:63-t;return[r%8,7-Math.floor(r/8)]}var Fr=(t,e)=>[t.slice(0,2),t.slice(2,4)].map(r=>Yr(F(r)??0,e));function qr({moves:t,played:e,orientation:r}){let n=t.filter(({uci:i,p:o})=>o>=ei||i===e);return c("svg",{class:"arrows",viewBox:"-0.5 -0.5 8 8",preserveAspectRatio:"none","aria-hidden":"true",children:n.map(({uci:i,p:o})=>{let[[s,a]=[0,0],[u,p]=[0,0]]=Fr(i,r),[h,f]=[Math.hypot(u-s,p-a),Math.atan2(p-a,u-s)*180/Math.PI],l=.03+.1*Math.sqrt(o),[d,b]=[.1+1.6*l,h-.06],_=b-1.5*d;return c("path",{"data-move":i,d:`M0.1 ${-l}H${_}V${-d}L${b} 0L${_} ${d}V${l}H0.1Z`,transform:`translate(${s} ${a}) rotate(${f})`,fill:i===e?ri:ti,opacity:.55+.3*Math.sqrt(o)},i)})})}function $r({layer:t,...e}){return Ie(()=>Me(c(qr,{...e}),t)),Ie(()=>()=>Me(null,t),[t]),null}function ot({fen:t,lastMove:e,...r}){let n=([i,o])=>({gridArea:`${o+1} / ${i+1}`});return c("div",{class:"small-board cg-wrap",role:"img","aria-label":"A small board with this position","data-fen":t,children:[e&&Fr(e,r.orientation).map(i=>c("span",{class:"moved",style:n(i)},`${i}`)),[...Ye(t).unwrap().board].map(([i,{color:o,role:s}])=>yt("piece",{key:i,class:`${o} ${s}`,style:n(Yr(i,r.orientation))})),c(qr,{...r})]})}var ni=/^(Mikhail Tal|Tigran Petrosian|Judit Polgar|.* (Carlsen|Fischer|Kasparov|Karpov|Capablanca|Morphy))$/;function Jr({lens:t,setLens:e,ownRating:r}){let i=(O("masters",()=>P("masters")).value?.masters??[]).map(({name:s})=>s).sort((s,a)=>s.localeCompare(a,"en")),o=s=>i.filter(a=>ni.test(a)===s).map(a=>c("option",{children:a},a));return c("div",{class:"lens",children:[c("label",{class:t.rating?"row chosen":"row",children:["Rating",c("input",{type:"range",min:q[0],max:q.at(-1),step:q[1]-q[0],value:t.rating??q[Ht(r??1500)],onInput:s=>e({rating:s.currentTarget.valueAsNumber})})]}),c("button",{type:"button",class:"link","aria-disabled":!t.rating&&!t.master,title:"Back to the player's own rating",onClick:()=>e({}),children:"Reset"}),c("label",{class:"row ask",children:["What would",c("select",{value:t.master??"",onChange:s=>e({master:s.currentTarget.value||void 0}),children:[c("option",{value:"",children:"a master"}),c("optgroup",{label:"Well known",children:o(!0)}),c("optgroup",{label:"Others",children:o(!1)})]}),"play?"]})]})}var Zt=t=>c("button",{type:"button",...t,onClick:()=>P("openOptions")}),B=({message:t,signIn:e})=>c("p",{class:"notice",role:"status",children:[t," ",e&&c(Zt,{class:"link",children:"Go to sign-in"})]}),oe=({trouble:t,otherwise:e})=>c(B,{message:t?.message??e,signIn:t?.code==="sign_in"}),Xr=t=>`${100*Math.min(Math.max(t,0),1)}%`,st=({to:t,from:e=0})=>c("span",{class:"bar","aria-hidden":"true",children:c("span",{style:{left:Xr(e),right:Xr(1-t)}})}),at=({level:t})=>c("span",{class:"level",title:"The rating that best explains the moves, with an 80% interval",children:["level ",c("b",{children:t.rating})," ",c("span",{class:"dim",children:["(",t.low,"\u2013",t.high,")"]})]}),ct=t=>t?.sureness==="a fair guess"||t?.sureness==="likely",lt=t=>`${G(t.confidence)} of first matches made from this much play stay in the top three on other games.`;var ii=3;function ut({colour:t,player:e,names:[r,...n],side:i}){return c("div",{class:`block player ${t}`,children:[c("div",{class:"row",children:[c("h2",{children:[c("span",{class:"disc",role:"img","aria-label":t}),Zr(e)]}),i&&c(at,{level:i.level})]}),r?c("p",{children:[ct(i?.style)?"Plays like ":"Closest to ",c("b",{class:"master",children:r})," ",i&&c("span",{class:"sureness",title:lt(i.style),children:i.style.sureness}),c("span",{class:"others dim",children:["then ",n.join(" and ")]})]}):c("p",{class:"dim",children:"Too early to tell. A first match comes after a few moves."}),i&&c(Te,{traits:i.traits})]})}function Te({traits:t}){return t.length?c("ul",{class:"traits",children:t.slice(0,ii).map(e=>c("li",{title:`${e.label}: ${e.text}`,children:e.brief},e.label))}):c("p",{class:"dim small",children:"No habit stands out from chance yet."})}var pt=.05,De=10,oi=40;function Kr({plies:t,ply:e,finished:r,choose:n}){let i=t.length-1,o=Math.max(i,r?1:oi),s=h=>n(Math.min(Math.max(h,0),i)),a=({ply:h,last:f})=>f?`${$(h,f.san)}: ${G(f.p)}`:"The start";function u(h){let[f,l]=[e-1,e+1],d={ArrowLeft:f,ArrowDown:f,ArrowRight:l,ArrowUp:l,Home:0,End:i}[h.key];d!==void 0&&(h.preventDefault(),s(d))}function p(h){let f=h.currentTarget.querySelector("svg")?.getBoundingClientRect();f&&s(Math.ceil((h.clientX-f.left)/f.width*o))}return c("div",{class:"graph",role:"slider",tabIndex:0,"aria-label":"Surprise of each move","aria-valuemin":0,"aria-valuemax":i,"aria-valuenow":e,"aria-valuetext":t[e]&&a(t[e]),onKeyDown:u,onClick:p,children:[c("span",{class:"caption dim",children:"Surprise"}),c("svg",{viewBox:`0 ${-De} ${o} ${2*De}`,preserveAspectRatio:"none","aria-hidden":"true",children:[c("rect",{class:"cursor",x:e-1,y:-De,width:1,height:2*De}),t.map(h=>{if(!h.last)return null;let f=Math.min(Math.max(h.last.surprise,.3),De),l=h.last.p<pt?"move peak":"move";return c("rect",{class:l,x:h.ply-.9,y:h.ply%2?-f:0,width:.8,height:f,children:c("title",{children:a(h)})},h.ply)})]})]})}var si=150;function tn(){let[t,e]=Z({}),[r,n]=Z();return{lens:t,setLens:e,pinned:r,pin:n}}function rn({view:{game:t,plies:e},board:r,arrows:n,claims:i,settings:o,lens:s,setLens:a,pinned:u,pin:p}){let h=e.length-1,f=jr(/^#\d+$/.test(location.hash)?Number(location.hash.slice(1)):void 0),l=r?mr(r,e,t.finished,f.current??h):void 0;f.current=l??(t.finished?f.current:void 0),Ie(()=>{l!==void 0&&p(void 0)},[l]);let d=Math.min(u??f.current??h,h),{master:b,rating:_}=s,k=e[d],S=O(b?`${b} ${d} ${k?.fen}`:null,()=>P("masterMoves",t.id,b??"",d,i),{after:si});if(!k)return null;let M=e[d+1]?.last?.uci,T=b?S.value?.odds:_?Vr(k,_):k.odds,R=Qr(k.fen,T??{},M),j={moves:R,played:M,orientation:r?.orientation??"white"},W=d===l&&o.arrows,fe=d%2?"black":"white",V=t[fe].rating,ge=b??`${xe(fe)}${_??V?` at ${_??V}`:""}`;return c(A,{children:[!t.finished&&c(en,{game:t,plies:e,upTo:d}),c("div",{class:"block position",children:[c(ci,{position:k}),c("div",{class:"prospects",children:[!W&&c(ot,{fen:k.fen,lastMove:k.last?.uci,...j}),c("div",{children:[c("h3",{children:k.likely.length?`${ge} would play`:"No legal moves"}),T?c(li,{moves:R,played:M}):c(oe,{trouble:S.trouble,otherwise:"Thinking\u2026"})]})]}),W&&!r?.moving&&c($r,{layer:n,...j}),t.finished&&c(Jr,{lens:s,setLens:a,ownRating:V}),c(Kr,{plies:e,ply:d,finished:t.finished,choose:p}),c("div",{class:"row small",children:[u!==void 0&&d!==l?c("button",{type:"button",class:"link",onClick:()=>p(void 0),children:["Follow the ",t.finished?"board":"game"]}):c("span",{class:"dim where",children:ai(t.finished,r,l)}),c("label",{class:"dim",title:"Draw arrows on the main board when it shows this position",children:[c("input",{type:"checkbox",checked:o.arrows,onChange:()=>ae({arrows:!o.arrows})}),"Arrows"]})]})]}),t.finished&&c(en,{game:t,plies:e,upTo:h})]})}function en({game:t,plies:e,upTo:r}){let n=Ke.map((i,o)=>{let s=e[r-(r+o+1)%2]?.mover??void 0,a=s?.style.masters.map(({name:u})=>u)??[];return c(ut,{colour:i,player:t[i],names:a,side:s},i)});return c(A,{children:n})}function ai(t,e,r){return e?r!==void 0?"The position on the board":t?"The board has left the game":"Three half-moves behind":"The main board cannot be read"}function ci({position:{ply:t,last:e}}){if(!e)return c("p",{class:"last-move",children:"The starting position"});let r=["first choice","second choice","third choice"][e.rank-1]??`choice no. ${e.rank}`;return c("p",{class:"last-move",title:"How often players of this rating choose that move",children:["After ",c("b",{children:$(t,e.san)})," ",c("span",{class:e.p<pt?"surprise":"dim",children:[G(e.p),", ",e.p<pt?"a surprise":r]})]})}var li=({moves:t,played:e})=>c("ol",{class:"odds",children:t.map(({uci:r,san:n,p:i})=>c("li",{class:r===e?"played":void 0,title:r===e?"Played in the game":void 0,children:[c("b",{children:n}),c(st,{to:i}),c("span",{children:G(i)})]},r))});function nn(t){let{id:e,seated:r,claims:n,settings:i,shown:o}=t,s=o||r?`${be(i)} ${JSON.stringify(n)}`:null,{value:a,trouble:u}=Or(s,e,n),p=tn();return o?a?a.access==="everything"?c(rn,{...t,...p,view:a}):c(ui,{...t,view:a}):c(oe,{trouble:u,otherwise:"Connecting\u2026"}):null}function ui({view:t,...e}){let{game:r,masters:n,you:i,board:o,ply:s}=t,a=t.access==="masters"&&r.speed!=="correspondence"&&!e.settings.session;return c(A,{children:[Ke.map(u=>n[u]&&c(ut,{colour:u,player:r[u],names:n[u]},u)),i&&Tt(r[i])&&c(pi,{...e,name:r[i].name}),s&&o?.san?c("p",{class:"block dim",children:["Up to ",$(s,o.san),", renewed every five moves"]}):null,c(B,{message:t.held_back??"",signIn:a})]})}function pi({name:t,claims:e,settings:r}){let{value:n,trouble:i}=O(`${be(r)} ${t}`,()=>P("card",t,e));return i?.code==="sign_in"?c(B,{message:"Your traits from earlier games need a sign-in.",signIn:!0}):n?n.traits&&c("div",{class:"block past",children:[c("h3",{children:["From ",ve(n.games,"earlier game")]}),c(Te,{traits:n.traits})]}):c(oe,{trouble:i,otherwise:"Reading your earlier games\u2026"})}var on=()=>c("svg",{class:"logo",viewBox:"3 2 26 27","aria-hidden":"true",children:c("path",{d:"M6.5 19v-3.5a9.5 9.5 0 0 1 19 0V21M10 25c1-2.5 1.2-5 1.2-9.5a4.8 4.8 0 0 1 9.6 0c0 4.5-.1 7-.8 10M16 15.5c0 5-.2 8-1 11"})});var hi=5e3,di=3;function sn({name:t,claims:e,settings:r,shown:n}){let i=n?`${be(r)} ${e.viewer}`:null,o=O(i,()=>P("me",e),{every:hi}),{value:s,trouble:a}=O(o.value?`${i} ${o.value.playing}`:null,()=>P("card",t,e));if(!s)return c(oe,{trouble:o.trouble??a,otherwise:`Reading ${t}\u2019s recent games\u2026`});let{profile:u}=s;return c("div",{class:"card",children:[c("div",{class:"summary",children:[c(mi,{card:s}),u&&c("a",{href:`${r.server}/players/${encodeURIComponent(t)}`,target:"_blank",rel:"noreferrer",children:"Full profile, with the map of masters"})]}),u?c(fi,{profile:u}):s.traits&&c(Te,{traits:s.traits}),s.held_back&&c(B,{message:s.held_back,signIn:!s.traits&&!r.session})]})}function mi({card:{player:t,games:e,masters:r,profile:n}}){let[i,...o]=r;return c(A,{children:[c("h2",{children:[t," ",ct(n?.style)?"plays most like":"is closest to"," ",c("b",{class:"master",children:i})]}),n?c(A,{children:[c("ol",{class:"odds nearest",children:n.style.masters.map(({name:s,similarity:a})=>c("li",{title:"Similarity of style, from \u22121 to 1",children:[c("span",{children:s}),c(st,{to:a}),c("span",{children:a.toFixed(2)})]},s))}),c("p",{children:[ve(e,"game"),", ",c(at,{level:n.level})]}),c("p",{class:"dim small",children:[c("span",{class:"sureness",children:n.style.sureness})," ",lt(n.style)]}),n.try_next&&c("p",{children:xe(n.try_next)})]}):c("p",{class:"dim",children:["then ",o.join(" and "),", from ",ve(e,"game")]})]})}function fi({profile:{traits:t}}){return t.length?c("ul",{class:"habits",children:t.slice(0,di).map(e=>c(gi,{trait:e},e.key))}):c("p",{class:"dim",children:"No habit stands out from chance in these games."})}function gi({trait:{label:t,text:e,examples:r}}){let[n]=r,i=n&&$(n.ply+1,n.san);return c("li",{children:[n&&c(ot,{fen:n.fen,moves:[{uci:n.uci,p:1}],played:n.uci,orientation:n.ply%2?"black":"white"}),c("b",{children:t}),c("span",{children:xe(e)}),n&&c("span",{class:"dim small",children:[n.url.startsWith("https://lichess.org/")?c("a",{href:`${n.url}#${n.ply+1}`,children:i}):i,", which ",G(n.p)," play"]})]})}var yi=[Hr,Ur,Sr].join(`
`);function an({page:{subject:t,claims:e,light:r},board:n,visible:i,arrows:o}){let s=zr();if(!t||!s)return null;let a=t.kind==="profile"?"profileCollapsed":"gameCollapsed",u=!s[a],p={claims:e,settings:s,shown:u&&i};return c("section",{class:`panel on-${t.kind} ${r?"light":"dark"}`,"aria-label":"plyprint",lang:"en",dir:"ltr",children:[c("style",{children:yi}),c("header",{children:[c("button",{type:"button",class:"fold","aria-expanded":u,onClick:()=>ae({[a]:u}),children:[c(on,{}),"plyprint"]}),u&&t.kind!=="unknown"&&c(Zt,{class:"quiet",children:"Options"})]}),c("div",{class:"content",hidden:!u,children:c(Mi,{children:[t.kind==="game"&&c(nn,{...p,...t,board:n,arrows:o},t.id),t.kind==="profile"&&c(sn,{...p,name:t.name},t.name),t.kind==="unknown"&&c(B,{message:"plyprint does not recognise this page, so it shows nothing here. Lichess may have changed its layout."})]},s.server)})]})}function Mi({children:t}){let[e]=Cr(r=>console.warn("plyprint:",r));return e?c(B,{message:"plyprint could not show what the server sent. Bring both up to date, and reload the page."}):c(A,{children:t})}var bi=3e3;function _i(){let t=Object.assign(document.createElement("div"),{id:"plyprint"}),e=Object.assign(document.createElement("div"),{id:"plyprint-arrows"}),r=t.attachShadow({mode:"open"});fr(r);let n=null,i=!1,o="";function s(){let a=vt();a.subject?.kind==="unknown"&&!i&&(a.subject=null),n=a.subject?.kind==="game"?dr(n):null,a.subject?_r(t,a.subject):t.remove();let u=n&&It();u&&e.parentElement!==u&&u.append(e);let p={page:a,board:n,visible:!document.hidden},h=JSON.stringify(p);h!==o&&(o=h,Me(c(an,{...p,arrows:e}),r))}new MutationObserver(s).observe(document.documentElement,{subtree:!0,childList:!0,attributeFilter:["class","style","href","data-theme","data-user"]}),document.addEventListener("visibilitychange",s),setTimeout(()=>{i=!0,s()},bi),s()}for(let t of document.querySelectorAll("#plyprint, #plyprint-arrows"))t.remove();var{viewer:cn}=vt().claims;cn&&!chrome.extension.inIncognitoContext&&ae({lastViewer:cn});br()&&_i();})();
