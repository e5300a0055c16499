"use strict";(()=>{var rt,S,An,si,X,xn,Nn,Tn,zt,Je,Re,En,Ht,Ut,Ot,ai,et={},tt=[],li=/acit|ex(?:s|g|n|p|$)|rph|grid|ows|mnc|ntw|ine[ch]|zoo|^ord|itera/i,it=Array.isArray;function Q(t,e){for(var n in e)t[n]=e[n];return t}function Bt(t){t&&t.parentNode&&t.parentNode.removeChild(t)}function Zt(t,e,n){var r,i,o,s={};for(o in e)o=="key"?r=e[o]:o=="ref"?i=e[o]:s[o]=e[o];if(arguments.length>2&&(s.children=arguments.length>3?rt.call(arguments,2):n),typeof t=="function"&&t.defaultProps!=null)for(o in t.defaultProps)s[o]===void 0&&(s[o]=t.defaultProps[o]);return Xe(t,s,r,i,null)}function Xe(t,e,n,r,i){var o={type:t,props:e,key:n,ref:r,__k:null,__:null,__b:0,__e:null,__c:null,constructor:void 0,__v:i??++An,__i:-1,__u:0};return i==null&&S.vnode!=null&&S.vnode(o),o}function N(t){return t.children}function Ke(t,e){this.props=t,this.context=e}function pe(t,e){if(e==null)return t.__?pe(t.__,t.__i+1):null;for(var n;e<t.__k.length;e++)if((n=t.__k[e])!=null&&n.__e!=null)return n.__e;return typeof t.type=="function"?pe(t):null}function ci(t){if(t.__P&&t.__d){var e=t.__v,n=e.__e,r=[],i=[],o=Q({},e);o.__v=e.__v+1,S.vnode&&S.vnode(o),Gt(t.__P,o,e,t.__n,t.__P.namespaceURI,32&e.__u?[n]:null,r,n??pe(e),!!(32&e.__u),i),o.__v=e.__v,o.__.__k[o.__i]=o,Rn(r,o,i),e.__e=e.__=null,o.__e!=n&&Cn(o)}}function Cn(t){if((t=t.__)!=null&&t.__c!=null)return t.__e=t.__c.base=null,t.__k.some(function(e){if(e!=null&&e.__e!=null)return t.__e=t.__c.base=e.__e}),Cn(t)}function In(t){(!t.__d&&(t.__d=!0)&&X.push(t)&&!nt.__r++||xn!=S.debounceRendering)&&((xn=S.debounceRendering)||Nn)(nt)}function nt(){try{for(var t,e=1;X.length;)X.length>e&&X.sort(Tn),t=X.shift(),e=X.length,ci(t)}finally{X.length=nt.__r=0}}function Dn(t,e,n,r,i,o,s,l,p,c,d){var m,u,h,g,y,w,k=r&&r.__k||tt,b=e.length;for(p=ui(n,e,k,p,b),m=0;m<b;m++)(h=n.__k[m])!=null&&(u=h.__i!=-1&&k[h.__i]||et,h.__i=m,w=Gt(t,h,u,i,o,s,l,p,c,d),g=h.__e,h.ref&&u.ref!=h.ref&&(u.ref&&Wt(u.ref,null,h),d.push(h.ref,h.__c||g,h)),y==null&&g!=null&&(y=g),4&h.__u?(p=Pn(h,p,t),u.__e&&(u.__e=null)):typeof h.type=="function"&&w!==void 0?p=w:g&&(p=g.nextSibling),h.__u&=-7);return n.__e=y,p}function ui(t,e,n,r,i){var o,s,l,p,c,d=n.length,m=d,u=0;for(t.__k=new Array(i),o=0;o<i;o++)(s=e[o])!=null&&typeof s!="boolean"&&typeof s!="function"?(typeof s=="string"||typeof s=="number"||typeof s=="bigint"||s.constructor==String?s=t.__k[o]=Xe(null,s,null,null,null):it(s)?s=t.__k[o]=Xe(N,{children:s},null,null,null):s.constructor===void 0&&s.__b>0?s=t.__k[o]=Xe(s.type,s.props,s.key,s.ref?s.ref:null,s.__v):t.__k[o]=s,p=o+u,s.__=t,s.__b=t.__b+1,l=null,(c=s.__i=pi(s,n,p,m))!=-1&&(m--,(l=n[c])&&(l.__u|=2)),l==null||l.__v==null?(c==-1&&(i>d?u--:i<d&&u++),typeof s.type!="function"&&(s.__u|=4)):c!=p&&(c==p-1?u--:c==p+1?u++:(c>p?u--:u++,s.__u|=4))):t.__k[o]=null;if(m)for(o=0;o<d;o++)(l=n[o])!=null&&(2&l.__u)==0&&(l.__e==r&&(r=pe(l)),Un(l,l));return r}function Pn(t,e,n){var r,i;if(typeof t.type=="function"){for(r=t.__k,i=0;r&&i<r.length;i++)r[i]&&(r[i].__=t,e=Pn(r[i],e,n));return e}t.__e!=e&&(e&&t.type&&!e.parentNode&&(e=pe(t)),e=n.insertBefore(t.__e,e||null));do e=e&&e.nextSibling;while(e!=null&&e.nodeType==8);return e}function pi(t,e,n,r){var i,o,s,l=t.key,p=t.type,c=e[n],d=c!=null&&(2&c.__u)==0;if(c===null&&l==null||d&&l==c.key&&p==c.type)return n;if(r>(d?1:0)){for(i=n-1,o=n+1;i>=0||o<e.length;)if((c=e[s=i>=0?i--:o++])!=null&&(2&c.__u)==0&&l==c.key&&p==c.type)return s}return-1}function vn(t,e,n){e[0]=="-"?t.setProperty(e,n??""):t[e]=n==null?"":typeof n!="number"||li.test(e)?n:n+"px"}function qe(t,e,n,r,i){var o,s;e:if(e=="style")if(typeof n=="string")t.style.cssText=n;else{if(typeof r=="string"&&(t.style.cssText=r=""),r)for(e in r)n&&e in n||vn(t.style,e,"");if(n)for(e in n)r&&n[e]==r[e]||vn(t.style,e,n[e])}else if(e[0]=="o"&&e[1]=="n")o=e!=(e=e.replace(En,"$1")),s=e.toLowerCase(),e=s in t||e=="onFocusOut"||e=="onFocusIn"?s.slice(2):e.slice(2),t.l||(t.l={}),t.l[e+o]=n,n?r?n[Re]=r[Re]:(n[Re]=Ht,t.addEventListener(e,o?Ot:Ut,o)):t.removeEventListener(e,o?Ot:Ut,o);else{if(i=="http://www.w3.org/2000/svg")e=e.replace(/xlink(H|:h)/,"h").replace(/sName$/,"s");else if(e!="width"&&e!="height"&&e!="href"&&e!="list"&&e!="form"&&e!="tabIndex"&&e!="download"&&e!="rowSpan"&&e!="colSpan"&&e!="role"&&e!="popover"&&e in t)try{t[e]=n??"";break e}catch{}typeof n=="function"||(n==null||n===!1&&e[4]!="-"?t.removeAttribute(e):t.setAttribute(e,e=="popover"&&n==1?"":n))}}function Ln(t){return function(e){if(this.l){var n=this.l[e.type+t];if(e[Je]==null)e[Je]=Ht++;else if(e[Je]<n[Re])return;return n(S.event?S.event(e):e)}}}function Gt(t,e,n,r,i,o,s,l,p,c){var d,m,u,h,g,y,w,k,b,v,A,x,R,G,J,_e,O=e.type;if(e.constructor!==void 0)return null;128&n.__u&&(p=!!(32&n.__u),o=[l=e.__e=n.__e]),(d=S.__b)&&d(e);e:if(typeof O=="function"){m=s.length;try{if(b=e.props,v=O.prototype&&O.prototype.render,A=(d=O.contextType)&&r[d.__c],x=d?A?A.props.value:d.__:r,n.__c?k=(u=e.__c=n.__c).__=u.__E:(v?e.__c=u=new O(b,x):(e.__c=u=new Ke(b,x),u.constructor=O,u.render=hi),A&&A.sub(u),u.state||(u.state={}),u.__n=r,h=u.__d=!0,u.__h=[],u._sb=[]),v&&u.__s==null&&(u.__s=u.state),v&&O.getDerivedStateFromProps!=null&&(u.__s==u.state&&(u.__s=Q({},u.__s)),Q(u.__s,O.getDerivedStateFromProps(b,u.__s))),g=u.props,y=u.state,u.__v=e,h)v&&O.getDerivedStateFromProps==null&&u.componentWillMount!=null&&u.componentWillMount(),v&&u.componentDidMount!=null&&u.__h.push(u.componentDidMount);else{if(v&&O.getDerivedStateFromProps==null&&b!==g&&u.componentWillReceiveProps!=null&&u.componentWillReceiveProps(b,x),e.__v==n.__v||!u.__e&&u.shouldComponentUpdate!=null&&u.shouldComponentUpdate(b,u.__s,x)===!1){e.__v!=n.__v&&(u.props=b,u.state=u.__s,u.__d=!1),e.__e=n.__e,e.__k=n.__k,e.__k.some(function(z){z&&(z.__=e)}),tt.push.apply(u.__h,u._sb),u._sb=[],u.__h.length&&s.push(u),l=pe(n);break e}u.componentWillUpdate!=null&&u.componentWillUpdate(b,u.__s,x),v&&u.componentDidUpdate!=null&&u.__h.push(function(){u.componentDidUpdate(g,y,w)})}if(u.context=x,u.props=b,u.__P=t,u.__e=!1,R=S.__r,G=0,v)u.state=u.__s,u.__d=!1,R&&R(e),d=u.render(u.props,u.state,u.context),tt.push.apply(u.__h,u._sb),u._sb=[];else do u.__d=!1,R&&R(e),d=u.render(u.props,u.state,u.context),u.state=u.__s;while(u.__d&&++G<25);u.state=u.__s,u.getChildContext!=null&&(r=Q(Q({},r),u.getChildContext())),v&&!h&&u.getSnapshotBeforeUpdate!=null&&(w=u.getSnapshotBeforeUpdate(g,y)),J=d!=null&&d.type===N&&d.key==null?zn(d.props.children):d,l=Dn(t,it(J)?J:[J],e,n,r,i,o,s,l,p,c),u.base=e.__e,e.__u&=-161,u.__h.length&&s.push(u),k&&(u.__E=u.__=null)}catch(z){if(s.length=m,e.__v=null,p||o!=null){if(z.then){for(e.__u|=p?160:128;l&&l.nodeType==8&&l.nextSibling;)l=l.nextSibling;o!=null&&(o[o.indexOf(l)]=null),e.__e=l}else if(o!=null)for(_e=o.length;_e--;)Bt(o[_e])}else e.__e=n.__e;e.__k==null&&(e.__k=n.__k||[]),z.then||jn(e),S.__e(z,e,n)}}else o==null&&e.__v==n.__v?(e.__k=n.__k,e.__e=n.__e):l=e.__e=di(n.__e,e,n,r,i,o,s,p,c);return(d=S.diffed)&&d(e),128&e.__u?void 0:l}function jn(t){t&&(t.__c&&(t.__c.__e=!0),t.__k&&t.__k.some(jn))}function Rn(t,e,n){for(var r=0;r<n.length;r++)Wt(n[r],n[++r],n[++r]);S.__c&&S.__c(e,t),t.some(function(i){try{t=i.__h,i.__h=[],t.some(function(o){o.call(i)})}catch(o){S.__e(o,i.__v)}})}function zn(t){return typeof t!="object"||t==null||t.__b>0?t:it(t)?t.map(zn):t.constructor!==void 0?null:Q({},t)}function di(t,e,n,r,i,o,s,l,p){var c,d,m,u,h,g,y,w=n.props||et,k=e.props,b=e.type;if(b=="svg"?i="http://www.w3.org/2000/svg":b=="math"?i="http://www.w3.org/1998/Math/MathML":i||(i="http://www.w3.org/1999/xhtml"),o!=null){for(c=0;c<o.length;c++)if((h=o[c])&&"setAttribute"in h==!!b&&(b?h.localName==b:h.nodeType==3)){t=h,o[c]=null;break}}if(t==null){if(b==null)return document.createTextNode(k);t=document.createElementNS(i,b,k.is&&k),l&&(S.__m&&S.__m(e,o),l=!1),o=null}if(b==null)w===k||l&&t.data==k||(t.data=k);else{if(o=b=="textarea"&&k.defaultValue!=null?null:o&&rt.call(t.childNodes),!l&&o!=null)for(w={},c=0;c<t.attributes.length;c++)w[(h=t.attributes[c]).name]=h.value;for(c in w)h=w[c],c=="dangerouslySetInnerHTML"?m=h:c=="children"||c in k||c=="value"&&"defaultValue"in k||c=="checked"&&"defaultChecked"in k||qe(t,c,null,h,i);for(c in k)h=k[c],c=="children"?u=h:c=="dangerouslySetInnerHTML"?d=h:c=="value"?g=h:c=="checked"?y=h:l&&typeof h!="function"||w[c]===h||qe(t,c,h,w[c],i);if(d)l||m&&(d.__html==m.__html||d.__html==t.innerHTML)||(t.innerHTML=d.__html),e.__k=[];else if(m&&(t.innerHTML=""),Dn(e.type=="template"?t.content:t,it(u)?u:[u],e,n,r,b=="foreignObject"?"http://www.w3.org/1999/xhtml":i,o,s,o?o[0]:n.__k&&pe(n,0),l,p),o!=null)for(c=o.length;c--;)Bt(o[c]);l&&b!="textarea"||(c="value",b=="progress"&&g==null?t.removeAttribute("value"):g!=null&&(g!==t[c]||b=="progress"&&!g||b=="option"&&g!=w[c])&&qe(t,c,g,w[c],i),c="checked",y!=null&&y!=t[c]&&qe(t,c,y,w[c],i))}return t}function Wt(t,e,n){try{if(typeof t=="function"){var r=typeof t.__u=="function";r&&t.__u(),r&&e==null||(t.__u=t(e))}else t.current=e}catch(i){S.__e(i,n)}}function Un(t,e,n){var r,i;if(S.unmount&&S.unmount(t),(r=t.ref)&&(r.current&&r.current!=t.__e||Wt(r,null,e)),(r=t.__c)!=null){if(r.componentWillUnmount)try{r.componentWillUnmount()}catch(o){S.__e(o,e)}r.base=r.__P=r.__n=null}if(r=t.__k)for(i=0;i<r.length;i++)r[i]&&Un(r[i],e,n||typeof t.type!="function");n||Bt(t.__e),t.__c=t.__=t.__e=void 0}function hi(t,e,n){return this.constructor(t,n)}function ot(t,e,n){var r,i,o,s;e==document&&(e=document.documentElement),S.__&&S.__(t,e),i=(r=typeof n=="function")?null:n&&n.__k||e.__k,o=[],s=[],Gt(e,t=(!r&&n||e).__k=Zt(N,null,[t]),i||et,et,e.namespaceURI,!r&&n?[n]:i?null:e.firstChild?rt.call(e.childNodes):null,o,!r&&n?n:i?i.__e:e.firstChild,r,s),Rn(o,t,s),t.props.children=null}rt=tt.slice,S={__e:function(t,e,n,r){for(var i,o,s;e=e.__;)if((i=e.__c)&&!i.__)try{if((o=i.constructor)&&o.getDerivedStateFromError!=null&&(i.setState(o.getDerivedStateFromError(t)),s=i.__d),i.componentDidCatch!=null&&(i.componentDidCatch(t,r||{}),s=i.__d),s)return i.__E=i}catch(l){t=l}throw t}},An=0,si=function(t){return t!=null&&t.constructor===void 0},Ke.prototype.setState=function(t,e){var n;n=this.__s!=null&&this.__s!=this.state?this.__s:this.__s=Q({},this.state),typeof t=="function"&&(t=t(Q({},n),this.props)),t&&Q(n,t),t!=null&&this.__v&&(e&&this._sb.push(e),In(this))},Ke.prototype.forceUpdate=function(t){this.__v&&(this.__e=!0,t&&this.__h.push(t),In(this))},Ke.prototype.render=N,X=[],Nn=typeof Promise=="function"?Promise.prototype.then.bind(Promise.resolve()):setTimeout,Tn=function(t,e){return t.__v.__b-e.__v.__b},nt.__r=0,zt=Math.random().toString(8),Je="__d"+zt,Re="__a"+zt,En=/(PointerCapture)$|Capture$/i,Ht=0,Ut=Ln(!1),Ot=Ln(!0),ai=0;var mi="http://127.0.0.1:8765",On={version:1,server:mi,session:null,lastViewer:null,gameCollapsed:!1,profileCollapsed:!1,arrows:!0};async function Hn(){let t=await chrome.storage.local.get(On);return t.session?.server===t.server?t:{...t,session:null}}var we=t=>chrome.storage.local.set({...t,version:On.version}),de=({server:t,session:e})=>`${t} ${e?.token}`;var Bn=t=>(t=t-(t>>>1&1431655765),t=(t&858993459)+(t>>>2&858993459),Math.imul(t+(t>>>4)&252645135,16843009)>>24),Vt=t=>(t=t>>>8&16711935|(t&16711935)<<8,t>>>16&65535|(t&65535)<<16),Zn=t=>(t=t>>>1&1431655765|(t&1431655765)<<1,t=t>>>2&858993459|(t&858993459)<<2,t=t>>>4&252645135|(t&252645135)<<4,Vt(t)),f=class t{constructor(e,n){this.lo=e|0,this.hi=n|0}static fromSquare(e){return e>=32?new t(0,1<<e-32):new t(1<<e,0)}static fromRank(e){return new t(255,0).shl64(8*e)}static fromFile(e){return new t(16843009<<e,16843009<<e)}static empty(){return new t(0,0)}static full(){return new t(4294967295,4294967295)}static corners(){return new t(129,2164260864)}static center(){return new t(402653184,24)}static backranks(){return new t(255,4278190080)}static backrank(e){return e==="white"?new t(255,0):new t(0,4278190080)}static lightSquares(){return new t(1437226410,1437226410)}static darkSquares(){return new t(2857740885,2857740885)}complement(){return new t(~this.lo,~this.hi)}xor(e){return new t(this.lo^e.lo,this.hi^e.hi)}union(e){return new t(this.lo|e.lo,this.hi|e.hi)}intersect(e){return new t(this.lo&e.lo,this.hi&e.hi)}diff(e){return new t(this.lo&~e.lo,this.hi&~e.hi)}intersects(e){return this.intersect(e).nonEmpty()}isDisjoint(e){return this.intersect(e).isEmpty()}supersetOf(e){return e.diff(this).isEmpty()}subsetOf(e){return this.diff(e).isEmpty()}shr64(e){return e>=64?t.empty():e>=32?new t(this.hi>>>e-32,0):e>0?new t(this.lo>>>e^this.hi<<32-e,this.hi>>>e):this}shl64(e){return e>=64?t.empty():e>=32?new t(0,this.lo<<e-32):e>0?new t(this.lo<<e,this.hi<<e^this.lo>>>32-e):this}bswap64(){return new t(Vt(this.hi),Vt(this.lo))}rbit64(){return new t(Zn(this.hi),Zn(this.lo))}minus64(e){let n=this.lo-e.lo,r=(n&e.lo&1)+(e.lo>>>1)+(n>>>1)>>>31;return new t(n,this.hi-(e.hi+r))}equals(e){return this.lo===e.lo&&this.hi===e.hi}size(){return Bn(this.lo)+Bn(this.hi)}isEmpty(){return this.lo===0&&this.hi===0}nonEmpty(){return this.lo!==0||this.hi!==0}has(e){return(e>=32?this.hi&1<<e-32:this.lo&1<<e)!==0}set(e,n){return n?this.with(e):this.without(e)}with(e){return e>=32?new t(this.lo,this.hi|1<<e-32):new t(this.lo|1<<e,this.hi)}without(e){return e>=32?new t(this.lo,this.hi&~(1<<e-32)):new t(this.lo&~(1<<e),this.hi)}toggle(e){return e>=32?new t(this.lo,this.hi^1<<e-32):new t(this.lo^1<<e,this.hi)}last(){if(this.hi!==0)return 63-Math.clz32(this.hi);if(this.lo!==0)return 31-Math.clz32(this.lo)}first(){if(this.lo!==0)return 31-Math.clz32(this.lo&-this.lo);if(this.hi!==0)return 63-Math.clz32(this.hi&-this.hi)}withoutFirst(){return this.lo!==0?new t(this.lo&this.lo-1,this.hi):new t(0,this.hi&this.hi-1)}moreThanOne(){return this.hi!==0&&this.lo!==0||(this.lo&this.lo-1)!==0||(this.hi&this.hi-1)!==0}singleSquare(){return this.moreThanOne()?void 0:this.last()}*[Symbol.iterator](){let e=this.lo,n=this.hi;for(;e!==0;){let r=31-Math.clz32(e&-e);e^=1<<r,yield r}for(;n!==0;){let r=31-Math.clz32(n&-n);n^=1<<r,yield 32+r}}*reversed(){let e=this.lo,n=this.hi;for(;n!==0;){let r=31-Math.clz32(n);n^=1<<r,yield 32+r}for(;e!==0;){let r=31-Math.clz32(e);e^=1<<r,yield r}}};var ke=["a","b","c","d","e","f","g","h"],st=["1","2","3","4","5","6","7","8"];var W=["white","black"],j=["pawn","knight","bishop","rook","queen","king"],Gn=["a","h"],K=t=>"role"in t;var ee=class t{constructor(){}static default(){let e=new t;return e.reset(),e}reset(){this.occupied=new f(65535,4294901760),this.promoted=f.empty(),this.white=new f(65535,0),this.black=new f(0,4294901760),this.pawn=new f(65280,16711680),this.knight=new f(66,1107296256),this.bishop=new f(36,603979776),this.rook=new f(129,2164260864),this.queen=new f(8,134217728),this.king=new f(16,268435456)}static empty(){let e=new t;return e.clear(),e}clear(){this.occupied=f.empty(),this.promoted=f.empty();for(let e of W)this[e]=f.empty();for(let e of j)this[e]=f.empty()}clone(){let e=new t;e.occupied=this.occupied,e.promoted=this.promoted;for(let n of W)e[n]=this[n];for(let n of j)e[n]=this[n];return e}getColor(e){if(this.white.has(e))return"white";if(this.black.has(e))return"black"}getRole(e){for(let n of j)if(this[n].has(e))return n}get(e){let n=this.getColor(e);if(!n)return;let r=this.getRole(e),i=this.promoted.has(e);return{color:n,role:r,promoted:i}}take(e){let n=this.get(e);return n&&(this.occupied=this.occupied.without(e),this[n.color]=this[n.color].without(e),this[n.role]=this[n.role].without(e),n.promoted&&(this.promoted=this.promoted.without(e))),n}set(e,n){let r=this.take(e);return this.occupied=this.occupied.with(e),this[n.color]=this[n.color].with(e),this[n.role]=this[n.role].with(e),n.promoted&&(this.promoted=this.promoted.with(e)),r}has(e){return this.occupied.has(e)}*[Symbol.iterator](){for(let e of this.occupied)yield[e,this.get(e)]}pieces(e,n){return this[e].intersect(this[n])}rooksAndQueens(){return this.rook.union(this.queen)}bishopsAndQueens(){return this.bishop.union(this.queen)}steppers(){return this.knight.union(this.pawn).union(this.king)}sliders(){return this.bishop.union(this.rook).union(this.queen)}kingOf(e){return this.pieces(e,"king").singleSquare()}};var at=class{unwrap(e,n){let r=this._chain(i=>M.ok(e?e(i):i),i=>n?M.ok(n(i)):M.err(i));if(r.isErr)throw r.error;return r.value}map(e,n){return this._chain(r=>M.ok(e(r)),r=>M.err(n?n(r):r))}chain(e,n){return this._chain(e,n??(r=>M.err(r)))}},$t=class extends at{constructor(e){super(),this.value=e,this.isOk=!0,this.isErr=!1}_chain(e,n){return e(this.value)}},Qt=class extends at{constructor(e){super(),this.error=e,this.isOk=!1,this.isErr=!0}_chain(e,n){return n(this.error)}},M;(function(t){function e(i){return new $t(i)}t.ok=e;function n(i){return new Qt(i||new Error)}t.err=n;function r(i){if(Array.isArray(i)){let l=[];for(let p=0;p<i.length;p++){let c=i[p];if(c.isErr)return c;l.push(c.value)}return t.ok(l)}let o={},s=Object.keys(i);for(let l=0;l<s.length;l++){let p=i[s[l]];if(p.isErr)return p;o[s[l]]=p.value}return t.ok(o)}t.all=r})(M||(M={}));var Se=class t{constructor(){}static empty(){let e=new t;for(let n of j)e[n]=0;return e}static fromBoard(e,n){let r=new t;for(let i of j)r[i]=e.pieces(n,i).size();return r}clone(){let e=new t;for(let n of j)e[n]=this[n];return e}equals(e){return j.every(n=>this[n]===e[n])}add(e){let n=new t;for(let r of j)n[r]=this[r]+e[r];return n}subtract(e){let n=new t;for(let r of j)n[r]=this[r]-e[r];return n}nonEmpty(){return j.some(e=>this[e]>0)}isEmpty(){return!this.nonEmpty()}hasPawns(){return this.pawn>0}hasNonPawns(){return this.knight>0||this.bishop>0||this.rook>0||this.queen>0||this.king>0}size(){return this.pawn+this.knight+this.bishop+this.rook+this.queen+this.king}},lt=class t{constructor(e,n){this.white=e,this.black=n}static empty(){return new t(Se.empty(),Se.empty())}static fromBoard(e){return new t(Se.fromBoard(e,"white"),Se.fromBoard(e,"black"))}clone(){return new t(this.white.clone(),this.black.clone())}equals(e){return this.white.equals(e.white)&&this.black.equals(e.black)}add(e){return new t(this.white.add(e.white),this.black.add(e.black))}subtract(e){return new t(this.white.subtract(e.white),this.black.subtract(e.black))}count(e){return this.white[e]+this.black[e]}size(){return this.white.size()+this.black.size()}isEmpty(){return this.white.isEmpty()&&this.black.isEmpty()}nonEmpty(){return!this.isEmpty()}hasPawns(){return this.white.hasPawns()||this.black.hasPawns()}hasNonPawns(){return this.white.hasNonPawns()||this.black.hasNonPawns()}},ze=class t{constructor(e,n){this.white=e,this.black=n}static default(){return new t(3,3)}clone(){return new t(this.white,this.black)}equals(e){return this.white===e.white&&this.black===e.black}};var _=t=>t!==void 0,C=t=>t==="white"?"black":"white",$=t=>t>>3,U=t=>t&7,ct=(t,e)=>0<=t&&t<8&&0<=e&&e<8?t+8*e:void 0,ne=t=>{switch(t){case"pawn":return"p";case"knight":return"n";case"bishop":return"b";case"rook":return"r";case"queen":return"q";case"king":return"k"}};function Ue(t){switch(t.toLowerCase()){case"p":return"pawn";case"n":return"knight";case"b":return"bishop";case"r":return"rook";case"q":return"queen";case"k":return"king";default:return}}function te(t){if(t.length===2)return ct(t.charCodeAt(0)-97,t.charCodeAt(1)-49)}var F=t=>ke[U(t)]+st[$(t)],Wn=t=>{if(t[1]==="@"&&t.length===4){let e=Ue(t[0]),n=te(t.slice(2));if(e&&_(n))return{role:e,to:n}}else if(t.length===4||t.length===5){let e=te(t.slice(0,2)),n=te(t.slice(2,4)),r;if(t.length===5&&(r=Ue(t[4]),!r))return;if(_(e)&&_(n))return{from:e,to:n,promotion:r}}};var Vn=t=>K(t)?`${ne(t.role).toUpperCase()}@${F(t.to)}`:F(t.from)+F(t.to)+(t.promotion?ne(t.promotion):""),xe=(t,e)=>t==="white"?e==="a"?2:6:e==="a"?58:62,ut=(t,e)=>t==="white"?e==="a"?3:5:e==="a"?59:61;var fi="rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",gi=fi+" w KQkq -",os=gi+" 0 1",yi="8/8/8/8/8/8/8/8",bi=yi+" w - -",ss=bi+" 0 1",T;(function(t){t.Fen="ERR_FEN",t.Board="ERR_BOARD",t.Pockets="ERR_POCKETS",t.Turn="ERR_TURN",t.Castling="ERR_CASTLING",t.EpSquare="ERR_EP_SQUARE",t.RemainingChecks="ERR_REMAINING_CHECKS",t.Halfmoves="ERR_HALFMOVES",t.Fullmoves="ERR_FULLMOVES"})(T||(T={}));var E=class extends Error{},Mi=(t,e,n)=>{let r=t.indexOf(e);for(;n-- >0&&r!==-1;)r=t.indexOf(e,r+e.length);return r},Ie=t=>/^\d{1,4}$/.test(t)?parseInt(t,10):void 0,Fn=t=>{let e=Ue(t);return e&&{role:e,color:t.toLowerCase()===t?"black":"white"}},Ft=t=>{let e=ee.empty(),n=7,r=0;for(let i=0;i<t.length;i++){let o=t[i];if(o==="/"&&r===8)r=0,n--;else{let s=parseInt(o,10);if(s>0)r+=s;else{if(r>=8||n<0)return M.err(new E(T.Board));let l=r+n*8,p=Fn(o);if(!p)return M.err(new E(T.Board));t[i+1]==="~"&&(p.promoted=!0,i++),e.set(l,p),r++}}}return n!==0||r!==8?M.err(new E(T.Board)):M.ok(e)},$n=t=>{if(t.length>64)return M.err(new E(T.Pockets));let e=lt.empty();for(let n of t){let r=Fn(n);if(!r)return M.err(new E(T.Pockets));e[r.color][r.role]++}return M.ok(e)},_i=(t,e)=>{let n=f.empty();if(e==="-")return M.ok(n);for(let r of e){let i=r.toLowerCase(),o=r===i?"black":"white",s=o==="white"?0:7;if("a"<=i&&i<="h")n=n.with(ct(i.charCodeAt(0)-97,s));else if(i==="k"||i==="q"){let l=t[o].intersect(f.backrank(o)).intersect(t.rook.union(t.king)),p=i==="k"?l.last():l.first();n=n.with(_(p)&&t.rook.has(p)?p:ct(i==="k"?7:0,s))}else return M.err(new E(T.Castling))}return W.some(r=>f.backrank(r).intersect(n).size()>2)?M.err(new E(T.Castling)):M.ok(n)},Qn=t=>{let e=t.split("+");if(e.length===3&&e[0]===""){let n=Ie(e[1]),r=Ie(e[2]);return!_(n)||n>3||!_(r)||r>3?M.err(new E(T.RemainingChecks)):M.ok(new ze(3-n,3-r))}else if(e.length===2){let n=Ie(e[0]),r=Ie(e[1]);return!_(n)||n>3||!_(r)||r>3?M.err(new E(T.RemainingChecks)):M.ok(new ze(n,r))}else return M.err(new E(T.RemainingChecks))},ve=t=>{let e=t.split(/[\s_]+/),n=e.shift(),r,i=M.ok(void 0);if(n.endsWith("]")){let l=n.indexOf("[");if(l===-1)return M.err(new E(T.Fen));r=Ft(n.slice(0,l)),i=$n(n.slice(l+1,-1))}else{let l=Mi(n,"/",7);l===-1?r=Ft(n):(r=Ft(n.slice(0,l)),i=$n(n.slice(l+1)))}let o,s=e.shift();if(!_(s)||s==="w")o="white";else if(s==="b")o="black";else return M.err(new E(T.Turn));return r.chain(l=>{let p=e.shift(),c=_(p)?_i(l,p):M.ok(f.empty()),d=e.shift(),m;if(_(d)&&d!=="-"&&(m=te(d),!_(m)))return M.err(new E(T.EpSquare));let u=e.shift(),h;_(u)&&u.includes("+")&&(h=Qn(u),u=e.shift());let g=_(u)?Ie(u):0;if(!_(g))return M.err(new E(T.Halfmoves));let y=e.shift(),w=_(y)?Ie(y):1;if(!_(w))return M.err(new E(T.Fullmoves));let k=e.shift(),b=M.ok(void 0);if(_(k)){if(_(h))return M.err(new E(T.RemainingChecks));b=Qn(k)}else _(h)&&(b=h);return e.length>0?M.err(new E(T.Fen)):i.chain(v=>c.chain(A=>b.map(x=>({board:l,pockets:v,turn:o,castlingRights:A,remainingChecks:x,epSquare:m,halfmoves:g,fullmoves:Math.max(1,w)}))))})};var wi=t=>{let e=ne(t.role);return t.color==="white"&&(e=e.toUpperCase()),t.promoted&&(e+="~"),e},Le=t=>{let e="",n=0;for(let r=7;r>=0;r--)for(let i=0;i<8;i++){let o=i+r*8,s=t.get(o);s?(n>0&&(e+=n,n=0),e+=wi(s)):n++,i===7&&(n>0&&(e+=n,n=0),r!==0&&(e+="/"))}return e};var qn=()=>document.querySelector(".main-board cg-board"),Jn=()=>qn()?.parentElement??null;function Xn(t){let e=qn();if(!e)return null;if(document.querySelector(".main-board piece:is(.anim, .fading, .dragging), #promotion-choice"))return t&&{...t,moving:!0};let n=e.closest(".orientation-black")?"black":"white",{width:r,height:i}=e.getBoundingClientRect();if(!r||!i)return null;let o=ee.empty(),s=[];for(let l of e.querySelectorAll(":scope > :is(piece, square.last-move)")){if(l.style.display==="none")continue;let{e:p,f:c}=new DOMMatrixReadOnly(getComputedStyle(l).transform),d=8*(7-Math.round(8*c/i))+Math.round(8*p/r),m=n==="white"?d:63-d,[u,h]=[Yn(l,W),Yn(l,j)];u&&h?o.set(m,{color:u,role:h}):s.push(F(m))}return o.occupied.isEmpty()?null:{placement:Le(o),lastMove:s,orientation:n,moving:!1}}var Yn=(t,e)=>e.find(n=>t.classList.contains(n));function Kn(t,e,n,r){return e.filter(({fen:o,last:s})=>o.startsWith(`${t.placement} `)?t.lastMove.length?s?[s.uci.slice(0,2),s.uci.slice(2,4)].slice(0,s.san.startsWith("O-O")?1:2).every(p=>t.lastMove.includes(p)):!1:n||!s:!1).map(({ply:o})=>o).sort((o,s)=>Math.abs(o-r)-Math.abs(s-r))[0]}function er(t){let e=!1;for(let r of["keydown","keypress","keyup"])t.addEventListener(r,i=>{e=!1,(i.target.matches("select, input[type=range], [role=slider]")||[" ","Enter"].includes(i.key))&&i.stopPropagation()});t.addEventListener("pointerdown",()=>{e=!0});let n=({type:r,target:i})=>{let o=r==="click"&&i.closest("select");e&&!o&&t.activeElement?.blur()};t.addEventListener("change",n),t.addEventListener("click",n)}var pt=(t,e)=>{let n=f.empty();for(let r of e){let i=t+r;0<=i&&i<64&&Math.abs(U(t)-U(i))<=2&&(n=n.with(i))}return n},re=t=>{let e=[];for(let n=0;n<64;n++)e[n]=t(n);return e},ki=re(t=>pt(t,[-9,-8,-7,-1,1,7,8,9])),Si=re(t=>pt(t,[-17,-15,-10,-6,6,10,15,17])),xi={white:re(t=>pt(t,[7,9])),black:re(t=>pt(t,[-7,-9]))},Oe=t=>ki[t],He=t=>Si[t],Be=(t,e)=>xi[t][e],Yt=re(t=>f.fromFile(U(t)).without(t)),qt=re(t=>f.fromRank($(t)).without(t)),Jt=re(t=>{let e=new f(134480385,2151686160),n=8*($(t)-U(t));return(n>=0?e.shl64(n):e.shr64(-n)).without(t)}),Xt=re(t=>{let e=new f(270549120,16909320),n=8*($(t)+U(t)-7);return(n>=0?e.shl64(n):e.shr64(-n)).without(t)}),Kt=(t,e,n)=>{let r=e.intersect(n),i=r.minus64(f.fromSquare(t)),o=r.bswap64().minus64(f.fromSquare(56^t));return i.xor(o.bswap64()).intersect(e)},Ii=(t,e)=>{let n=qt[t],r=n.intersect(e),i=r.minus64(f.fromSquare(t)),o=r.rbit64().minus64(f.fromSquare(63-t));return i.xor(o.rbit64()).intersect(n)},he=(t,e)=>Kt(t,Jt[t],e).xor(Kt(t,Xt[t],e)),me=(t,e)=>Kt(t,Yt[t],e).xor(Ii(t,e)),dt=(t,e)=>he(t,e).xor(me(t,e));var en=(t,e)=>{let n=f.fromSquare(e);return qt[t].intersects(n)?qt[t].with(t):Xt[t].intersects(n)?Xt[t].with(t):Jt[t].intersects(n)?Jt[t].with(t):Yt[t].intersects(n)?Yt[t].with(t):f.empty()},Ae=(t,e)=>en(t,e).intersect(f.full().shl64(t).xor(f.full().shl64(e))).withoutFirst();var ie;(function(t){t.Empty="ERR_EMPTY",t.OppositeCheck="ERR_OPPOSITE_CHECK",t.PawnsOnBackrank="ERR_PAWNS_ON_BACKRANK",t.Kings="ERR_KINGS",t.Variant="ERR_VARIANT"})(ie||(ie={}));var oe=class extends Error{},Li=(t,e,n,r)=>n[e].intersect(me(t,r).intersect(n.rooksAndQueens()).union(he(t,r).intersect(n.bishopsAndQueens())).union(He(t).intersect(n.knight)).union(Oe(t).intersect(n.king)).union(Be(C(e),t).intersect(n.pawn))),ht=class t{constructor(){}static default(){let e=new t;return e.castlingRights=f.corners(),e.rook={white:{a:0,h:7},black:{a:56,h:63}},e.path={white:{a:new f(14,0),h:new f(96,0)},black:{a:new f(0,234881024),h:new f(0,1610612736)}},e}static empty(){let e=new t;return e.castlingRights=f.empty(),e.rook={white:{a:void 0,h:void 0},black:{a:void 0,h:void 0}},e.path={white:{a:f.empty(),h:f.empty()},black:{a:f.empty(),h:f.empty()}},e}clone(){let e=new t;return e.castlingRights=this.castlingRights,e.rook={white:{a:this.rook.white.a,h:this.rook.white.h},black:{a:this.rook.black.a,h:this.rook.black.h}},e.path={white:{a:this.path.white.a,h:this.path.white.h},black:{a:this.path.black.a,h:this.path.black.h}},e}add(e,n,r,i){let o=xe(e,n),s=ut(e,n);this.castlingRights=this.castlingRights.with(i),this.rook[e][n]=i,this.path[e][n]=Ae(i,s).with(s).union(Ae(r,o).with(o)).without(r).without(i)}static fromSetup(e){let n=t.empty(),r=e.castlingRights.intersect(e.board.rook);for(let i of W){let o=f.backrank(i),s=e.board.kingOf(i);if(!_(s)||!o.has(s))continue;let l=r.intersect(e.board[i]).intersect(o),p=l.first();_(p)&&p<s&&n.add(i,"a",s,p);let c=l.last();_(c)&&s<c&&n.add(i,"h",s,c)}return n}discardRook(e){if(this.castlingRights.has(e)){this.castlingRights=this.castlingRights.without(e);for(let n of W)for(let r of Gn)this.rook[n][r]===e&&(this.rook[n][r]=void 0)}}discardColor(e){this.castlingRights=this.castlingRights.diff(f.backrank(e)),this.rook[e].a=void 0,this.rook[e].h=void 0}},tn=class{constructor(e){this.rules=e}reset(){this.board=ee.default(),this.pockets=void 0,this.turn="white",this.castles=ht.default(),this.epSquare=void 0,this.remainingChecks=void 0,this.halfmoves=0,this.fullmoves=1}setupUnchecked(e){this.board=e.board.clone(),this.board.promoted=f.empty(),this.pockets=void 0,this.turn=e.turn,this.castles=ht.fromSetup(e),this.epSquare=Ai(this,e.epSquare),this.remainingChecks=void 0,this.halfmoves=e.halfmoves,this.fullmoves=e.fullmoves}kingAttackers(e,n,r){return Li(e,n,this.board,r)}playCaptureAt(e,n){this.halfmoves=0,n.role==="rook"&&this.castles.discardRook(e),this.pockets&&this.pockets[C(n.color)][n.promoted?"pawn":n.role]++}ctx(){let e=this.isVariantEnd(),n=this.board.kingOf(this.turn);if(!_(n))return{king:n,blockers:f.empty(),checkers:f.empty(),variantEnd:e,mustCapture:!1};let r=me(n,f.empty()).intersect(this.board.rooksAndQueens()).union(he(n,f.empty()).intersect(this.board.bishopsAndQueens())).intersect(this.board[C(this.turn)]),i=f.empty();for(let s of r){let l=Ae(n,s).intersect(this.board.occupied);l.moreThanOne()||(i=i.union(l))}let o=this.kingAttackers(n,C(this.turn),this.board.occupied);return{king:n,blockers:i,checkers:o,variantEnd:e,mustCapture:!1}}clone(){var e,n;let r=new this.constructor;return r.board=this.board.clone(),r.pockets=(e=this.pockets)===null||e===void 0?void 0:e.clone(),r.turn=this.turn,r.castles=this.castles.clone(),r.epSquare=this.epSquare,r.remainingChecks=(n=this.remainingChecks)===null||n===void 0?void 0:n.clone(),r.halfmoves=this.halfmoves,r.fullmoves=this.fullmoves,r}validate(){if(this.board.occupied.isEmpty())return M.err(new oe(ie.Empty));if(this.board.king.size()!==2)return M.err(new oe(ie.Kings));if(!_(this.board.kingOf(this.turn)))return M.err(new oe(ie.Kings));let e=this.board.kingOf(C(this.turn));return _(e)?this.kingAttackers(e,this.turn,this.board.occupied).nonEmpty()?M.err(new oe(ie.OppositeCheck)):f.backranks().intersects(this.board.pawn)?M.err(new oe(ie.PawnsOnBackrank)):M.ok(void 0):M.err(new oe(ie.Kings))}dropDests(e){return f.empty()}dests(e,n){if(n=n||this.ctx(),n.variantEnd)return f.empty();let r=this.board.get(e);if(!r||r.color!==this.turn)return f.empty();let i,o;if(r.role==="pawn"){i=Be(this.turn,e).intersect(this.board[C(this.turn)]);let s=this.turn==="white"?8:-8,l=e+s;if(0<=l&&l<64&&!this.board.occupied.has(l)){i=i.with(l);let p=this.turn==="white"?e<16:e>=48,c=l+s;p&&!this.board.occupied.has(c)&&(i=i.with(c))}_(this.epSquare)&&Ti(this,e,n)&&(o=f.fromSquare(this.epSquare))}else r.role==="bishop"?i=he(e,this.board.occupied):r.role==="knight"?i=He(e):r.role==="rook"?i=me(e,this.board.occupied):r.role==="queen"?i=dt(e,this.board.occupied):i=Oe(e);if(i=i.diff(this.board[this.turn]),_(n.king)){if(r.role==="king"){let s=this.board.occupied.without(e);for(let l of i)this.kingAttackers(l,C(this.turn),s).nonEmpty()&&(i=i.without(l));return i.union(tr(this,"a",n)).union(tr(this,"h",n))}if(n.checkers.nonEmpty()){let s=n.checkers.singleSquare();if(!_(s))return f.empty();i=i.intersect(Ae(s,n.king).with(s))}n.blockers.has(e)&&(i=i.intersect(en(e,n.king)))}return o&&(i=i.union(o)),i}isVariantEnd(){return!1}variantOutcome(e){}hasInsufficientMaterial(e){return this.board[e].intersect(this.board.pawn.union(this.board.rooksAndQueens())).nonEmpty()?!1:this.board[e].intersects(this.board.knight)?this.board[e].size()<=2&&this.board[C(e)].diff(this.board.king).diff(this.board.queen).isEmpty():this.board[e].intersects(this.board.bishop)?(!this.board.bishop.intersects(f.darkSquares())||!this.board.bishop.intersects(f.lightSquares()))&&this.board.pawn.isEmpty()&&this.board.knight.isEmpty():!0}toSetup(){var e,n;return{board:this.board.clone(),pockets:(e=this.pockets)===null||e===void 0?void 0:e.clone(),turn:this.turn,castlingRights:this.castles.castlingRights,epSquare:Ni(this),remainingChecks:(n=this.remainingChecks)===null||n===void 0?void 0:n.clone(),halfmoves:Math.min(this.halfmoves,150),fullmoves:Math.min(Math.max(this.fullmoves,1),9999)}}isInsufficientMaterial(){return W.every(e=>this.hasInsufficientMaterial(e))}hasDests(e){e=e||this.ctx();for(let n of this.board[this.turn])if(this.dests(n,e).nonEmpty())return!0;return this.dropDests(e).nonEmpty()}isLegal(e,n){if(K(e))return!this.pockets||this.pockets[this.turn][e.role]<=0||e.role==="pawn"&&f.backranks().has(e.to)?!1:this.dropDests(n).has(e.to);{if(e.promotion==="pawn"||e.promotion==="king"&&this.rules!=="antichess"||!!e.promotion!==(this.board.pawn.has(e.from)&&f.backranks().has(e.to)))return!1;let r=this.dests(e.from,n);return r.has(e.to)||r.has(nn(this,e).to)}}isCheck(){let e=this.board.kingOf(this.turn);return _(e)&&this.kingAttackers(e,C(this.turn),this.board.occupied).nonEmpty()}isEnd(e){return(e?e.variantEnd:this.isVariantEnd())?!0:this.isInsufficientMaterial()||!this.hasDests(e)}isCheckmate(e){return e=e||this.ctx(),!e.variantEnd&&e.checkers.nonEmpty()&&!this.hasDests(e)}isStalemate(e){return e=e||this.ctx(),!e.variantEnd&&e.checkers.isEmpty()&&!this.hasDests(e)}outcome(e){let n=this.variantOutcome(e);return n||(e=e||this.ctx(),this.isCheckmate(e)?{winner:C(this.turn)}:this.isInsufficientMaterial()||this.isStalemate(e)?{winner:void 0}:void 0)}allDests(e){e=e||this.ctx();let n=new Map;if(e.variantEnd)return n;for(let r of this.board[this.turn])n.set(r,this.dests(r,e));return n}play(e){let n=this.turn,r=this.epSquare,i=mt(this,e);if(this.epSquare=void 0,this.halfmoves+=1,n==="black"&&(this.fullmoves+=1),this.turn=C(n),K(e))this.board.set(e.to,{role:e.role,color:n}),this.pockets&&this.pockets[n][e.role]--,e.role==="pawn"&&(this.halfmoves=0);else{let o=this.board.take(e.from);if(!o)return;let s;if(o.role==="pawn"){this.halfmoves=0,e.to===r&&(s=this.board.take(e.to+(n==="white"?-8:8)));let l=e.from-e.to;Math.abs(l)===16&&8<=e.from&&e.from<=55&&(this.epSquare=e.from+e.to>>1),e.promotion&&(o.role=e.promotion,o.promoted=!!this.pockets)}else if(o.role==="rook")this.castles.discardRook(e.from);else if(o.role==="king"){if(i){let l=this.castles.rook[n][i];if(_(l)){let p=this.board.take(l);this.board.set(xe(n,i),o),p&&this.board.set(ut(n,i),p)}}this.castles.discardColor(n)}if(!i){let l=this.board.set(e.to,o)||s;l&&this.playCaptureAt(e.to,l)}}this.remainingChecks&&this.isCheck()&&(this.remainingChecks[n]=Math.max(this.remainingChecks[n]-1,0))}},Ne=class extends tn{constructor(){super("chess")}static default(){let e=new this;return e.reset(),e}static fromSetup(e){let n=new this;return n.setupUnchecked(e),n.validate().map(r=>n)}clone(){return super.clone()}},Ai=(t,e)=>{if(!_(e))return;let n=t.turn==="white"?5:2,r=t.turn==="white"?8:-8;if($(e)!==n||t.board.occupied.has(e+r))return;let i=e-r;if(!(!t.board.pawn.has(i)||!t.board[C(t.turn)].has(i)))return e},Ni=t=>{if(!_(t.epSquare))return;let e=t.ctx(),r=t.board.pieces(t.turn,"pawn").intersect(Be(C(t.turn),t.epSquare));for(let i of r)if(t.dests(i,e).has(t.epSquare))return t.epSquare},Ti=(t,e,n)=>{if(!_(t.epSquare)||!Be(t.turn,e).has(t.epSquare))return!1;if(!_(n.king))return!0;let r=t.turn==="white"?8:-8,i=t.epSquare-r;return t.kingAttackers(n.king,C(t.turn),t.board.occupied.toggle(e).toggle(i).with(t.epSquare)).without(i).isEmpty()},tr=(t,e,n)=>{if(!_(n.king)||n.checkers.nonEmpty())return f.empty();let r=t.castles.rook[t.turn][e];if(!_(r))return f.empty();if(t.castles.path[t.turn][e].intersects(t.board.occupied))return f.empty();let i=xe(t.turn,e),o=Ae(n.king,i),s=t.board.occupied.without(n.king);for(let c of o)if(t.kingAttackers(c,C(t.turn),s).nonEmpty())return f.empty();let l=ut(t.turn,e),p=t.board.occupied.toggle(n.king).toggle(r).toggle(l);return t.kingAttackers(i,C(t.turn),p).nonEmpty()?f.empty():f.fromSquare(r)};var mt=(t,e)=>{if(K(e))return;let n=e.to-e.from;if(!(Math.abs(n)!==2&&!t.board[t.turn].has(e.to))&&t.board.king.has(e.from))return n>0?"h":"a"},nn=(t,e)=>{let n=mt(t,e);if(!n)return e;let r=t.castles.rook[t.turn][n];return{from:e.from,to:_(r)?r:e.to}};var nr=["queen","rook","bishop","knight"],ft={unsupported:"This starts from a set-up position. plyprint needs the moves from the usual start."};function ir(t){let e=/\bvariant-(\w+)/.exec(document.querySelector("main.analyse")?.className??"")?.[1];if(e&&!["standard","fromPosition"].includes(e))return{unsupported:`This is a variant (${e}). plyprint knows standard chess only.`};let n=[...document.querySelectorAll(".tview2 move[p]")].map(m=>m.getAttribute("p")??""),r=document.querySelector(".tview2 move.active"),i=r?.getAttribute("p")??"";if(r&&!i||i.length%2)return{unreadable:"the move list"};let o=Ei(),s=t?.placement??(o&&Le(o.board));if(!s)return{unreadable:"the board"};let l=Ne.default(),p=[];for(let m=0;m<i.length;m+=2){let u=rr(l,i.slice(m,m+2));if(!u)return ft;p.push(u)}if(Le(l.board)!==s)return r||!Ci(n,t)?ft:{unreadable:"the move list"};if(o&&Le(o.board)===s&&!(o.turn===l.turn&&o.castlingRights.equals(l.castles.castlingRights)))return ft;let c=n.find(m=>m.length===i.length+2&&m.startsWith(i)),d=c&&rr(l,c.slice(-2));return c&&!d?ft:{moves:p,next:d}}function rr(t,e){let[n,r]=[e.charCodeAt(0)-35,e.charCodeAt(1)-35];if(n<0||n>63||r<0||r>=64+8*nr.length)return;let i=t.turn==="white"?56:0,o=r<64?{from:n,to:r}:{from:n,to:i+r%8,promotion:nr[r-64>>3]};if(!t.isLegal(o))return;let s=mt(t,o),l=Vn(s?{from:n,to:xe(t.turn,s)}:o);return t.play(nn(t,o)),l}function Ei(){let t=document.querySelector(".analyse__underboard__fen input, .copyables input.copyable"),e=t&&t!==document.activeElement?ve(t.value.trim()):void 0;return e?.isOk?e.value:void 0}function Ci(t,e){return e?.lastMove.length?!0:document.querySelector(".tview2")?!t.length&&document.querySelector(".tview2 move")!==null:document.querySelector(".analyse__moves")?.textContent?.trim()!==""}var fe="[A-Za-z0-9]{8}",ar="[A-Za-z0-9][\\w-]{1,29}",or="(?!(?:analysis|training|practice|streamer|coaching|insights|tutorial|variants|password|features|timeline|calendar|featured|verify-title)(?:/|$))",sr=`(?:/(?<chapter>${fe})|/\\w+)?`,Di=[["tv","/(?:tv|games)(?!/search$)(?:/(?<id>\\w+))?"],["analysis","/analysis(?:/.*)?"],["user",`/@/(?<id>${ar})(?:/.*)?`],["arena",`/tournament/${or}(?<id>${fe})`],["swiss",`/swiss/(?<id>${fe})`],["study",`/study/(?<id>${fe})${sr}`],["round",`/broadcast/[^/]+/[^/]+/(?<id>${fe})${sr}`],["broadcast",`/broadcast/(?!by/)[^/]+/(?<id>${fe})`],["game",`(?:/embed)?(?:/game(?:/export)?)?/${or}(?<id>${fe})(?<secret>[\\w-]{4})?(?:/(?<colour>white|black))?(?:/analysis)?`]],Pi=/^(?:https?:\/\/)?(?:\w+\.)?lichess\.org(?::\d+)?(\/[^?#]*)(?:\?([^#]*))?(?:#.*)?$/i,lr=(t,e)=>new RegExp(`^${t}$`).exec(e),ji=t=>lr(ar,t)!==null;function Te(t){let[,e="",n]=Pi.exec(t.trim())??[],r=e.replace(/^\/%40/,"/@").replace(/\/$/,"");for(let[i,o]of Di){let s=lr(o,r);if(!s)continue;let{secret:l,...p}=s.groups??{},c=new URLSearchParams(n).get("pov")??"";return{kind:i,...p,...l&&{private:!0},...i==="game"&&ji(c)&&{pov:c}}}return null}var ur=/^\/(tv(\/(?!frame|embed|channels|feed)\w+)?|@\/[\w-]+\/tv)\/?$/,Ri=300,ge=t=>document.querySelector(t)!==null,pr=t=>Te(document.querySelector(t)?.href??""),Ze=t=>({kind:"unreadable",part:t}),rn=()=>ge("main.analyse"),dr=()=>ur.test(location.pathname)||["game","round","study","analysis","user"].includes(Te(location.href)?.kind??"")&&!location.pathname.startsWith("/embed/");function on(){let t=Te(location.href),e=t&&zi(t),n=e?.kind==="game"&&hr(t)?e.id:void 0;return{subject:e,claims:{viewer:document.body.dataset.user||void 0,playing:n},light:Oi()}}function zi(t){let{kind:e,id:n=""}=t;if(ur.test(location.pathname)){if(!ge("main.round"))return Ze("the layout of TV");let r=pr("main a.fbt.analysis, .round__app a[href*='/analysis']");return r?.kind==="game"&&r.id?cr(r.id,t):Ze("the link to TV\u2019s game")}switch(e){case"game":return ge("main.round, main.analyse")?cr(n,t):Ui()?Ze("the layout of the game"):null;case"round":case"study":case"analysis":return ge("main.has-relay-tour")?null:rn()?{kind:"line",broadcast:e==="round"}:Ze("the layout of the analysis board");case"user":return ge("main .user-show")?{kind:"profile",name:n}:/^\/@\/[\w-]+\/?$/.test(location.pathname)?Ze("the profile\u2019s box"):null;default:return null}}var hr=t=>!!(t?.private||pr(".back-to-game a")?.private)||document.body.classList.contains("playing"),cr=(t,e)=>({kind:"game",id:t,seated:hr(e)&&!ge(".rcontrols > .follow-up, .result-wrap")}),Ui=()=>ge(".main-board")||[...document.querySelectorAll("cg-board")].some(t=>t.clientWidth>=Ri&&!t.closest(".mini-board, .mini-game"));function Oi(){let e=[...document.documentElement.classList,...document.body.classList].find(n=>["light","dark","transp"].includes(n))??document.body.dataset.theme;return e==="light"||e==="system"&&matchMedia("(prefers-color-scheme: light)").matches}function mr(t,e,n,r){let[i,o]=[t.x+t.width,t.y+t.height],s=new Set([t.x,...e.map(c=>c.x+c.width).filter(c=>c>t.x)]),l=new Set([t.y,...e.map(c=>c.y+c.height).filter(c=>c>t.y)]),p;for(let c of l)for(let d of s){let m=e.filter(u=>u.x+u.width>d&&u.y+u.height>c);for(let u of[i,...m.map(h=>h.x).filter(h=>h<i)]){let h=Math.min(u-d,r.width);if(h<n.width)continue;let g=Math.min(o,...m.filter(w=>w.x<d+h-.5).map(w=>w.y)),y=Math.min(g-c,r.height);y>=n.height&&(!p||h*y>p.width*p.height)&&(p={x:d,y:c,width:h,height:y})}}return p}var gr=".main-board, .eval-gauge, .round__app > *, .rcontrols, .analyse__tools, .analyse__moves, .analyse__controls",an=".mchat, .study-list, .relay-games",yt=".round__side, .analyse__side, .study__side, .relay-tour__side",Hi=".game__meta, .study-list, .relay-games, .analyse--wiki .analyse__side > :nth-child(1 of :not(#plyprint))",yr=":is(#top, body > header) :is(a, button, :not(:has(*)))",[Ee,Bi]=[220,340],[sn,un,br,We,Zi,Mr]=[28,50,72,240,360,720],Gi=140,Ge=52,gt=6,Y=t=>[...document.querySelectorAll(t)];function Ve(t){let{x:e,y:n,width:r,height:i}=t.getBoundingClientRect();return{x:e+scrollX,y:n+scrollY,width:r,height:i}}var ye=t=>Y(t).filter(e=>e.checkVisibility({visibilityProperty:!0})).map(Ve).filter(({width:e,height:n})=>e&&n),ln=()=>JSON.stringify(ye(gr),(t,e)=>typeof e=="number"?Math.round(e):e),bt=class{constructor(e){this.host=e;new ResizeObserver(()=>{for(let n of Y(".mchat__messages"))n.scrollTop=n.scrollHeight}).observe(e)}host;layout="";release;cramped=!1;onProfile(){let e=document.querySelector("main .user-show");if(!e||this.host.parentElement===e)return;let n=e.querySelector(":scope > .user-show__social")??e.querySelector(":scope > .user-show__header");this.host.style.cssText="padding: 0",e.insertBefore(this.host,n?n.nextSibling:e.firstChild),this.cramped=!1}besideBoard(e){if(this.host.isConnected&&this.layout===this.describe(e))return;let n=Y(`html, ${an}, ${yt}`).map(o=>({element:o,top:o.scrollTop}));Object.assign(this.host.style,{position:"fixed",left:"0",top:"0"}),this.release?.(),this.release=void 0;let r=Vi(this.slots(e)),i=$i(e);r&&r.seen>=Math.min(i?.height??un,We)?this.insert(r):this.float(i??Qi(e));for(let{element:o,top:s}of n)o.scrollTop!==s&&(o.scrollTop=s);this.layout=this.describe(e)}describe(e){let n=this.host.parentElement===document.body,r=Y(an).map(o=>o.getAttribute("style")),i=n&&ye("main > *");return JSON.stringify([innerWidth,innerHeight,ln(),this.slots(e).length,r,i])}slots(e){let n=p=>p===this.host?p.nextElementSibling:p,r=p=>({parent:p,before:n(p.firstElementChild)}),o=Y(Hi).flatMap(p=>p.parentElement?[{parent:p.parentElement,before:n(p.nextElementSibling)}]:[]),s=e?Y(".round__underboard, .analyse__underboard"):[];return[...[...o,...Y(".mchat").map(r),...Y(yt).map(r)].filter(({parent:p})=>e||!Wi(p)),...s.map(r)]}insert({parent:e,before:n,scrolls:r,height:i,seen:o}){r&&(this.release=wr(e)),this.host.style.cssText=`${_r}; --room: ${i}px`,(this.host.parentElement!==e||this.host.nextElementSibling!==n)&&e.insertBefore(this.host,n),this.cramped=o<We}float({x:e,y:n,width:r,height:i}){this.host.parentElement!==document.body&&document.body.append(this.host);let{style:o}=this.host;o.cssText=`position: absolute; z-index: 110; left: 0; top: 0; width: ${r}px; --room: ${i}px`;let s=Ve(this.host);Object.assign(o,{left:`${e-s.x}px`,top:`${n-s.y}px`}),this.cramped=i<We}},_r=`flex: none; align-self: stretch; contain: inline-size; padding: 0; margin-block: ${gt}px`;function Wi(t){let[e]=ye(".main-board");if(!e||t.closest(yt))return!1;let{x:n,width:r}=Ve(t);return n<e.x+e.width&&n+r>e.x}function wr(t){let{height:e,overflowY:n}=t.style;return Object.assign(t.style,{height:getComputedStyle(t).height,overflowY:"auto"}),()=>Object.assign(t.style,{height:e,overflowY:n})}function Vi(t){let e=t.map(fr),n=r=>e.find(({seen:i})=>i>=r);return n(We)||e.push(...t.filter(({parent:r})=>r.matches(yt)).map(r=>fr({...r,scrolls:!0}))),n(Zi)??n(We)??e.sort((r,i)=>i.seen-r.seen)[0]}function fr(t){let{parent:e,before:n,scrolls:r}=t,i=()=>e.scrollHeight-e.clientHeight,[o,s,l]=[ln(),i(),Ve(e)],p=r?wr(e):void 0,c=Y(an).map(u=>({list:u,least:Math.min(u.clientHeight,Gi)})),d=document.createElement("div");e.insertBefore(d,n);let m={...t,height:0,seen:0};for(let[u,h]=[un,Mr],g=h;h-u>10;g=u+h>>1){d.style.cssText=`${_r}; height: ${g}px`;let{x:y,y:w,width:k}=Ve(d),b=x=>x.clientHeight-(x===e?g:0),A=(r?w+g+br<=l.y+l.height:i()<=s)&&ln()===o&&c.every(({list:x,least:R})=>b(x)>=R);A&&k>=Ee&&y>=0&&Object.assign(m,{height:g,seen:Math.min(g,innerHeight-w)}),[u,h]=A?[g,h]:[u,g]}return d.remove(),p?.(),m}function cn(t,e,n){let r={x:0,y:0,width:document.documentElement.clientWidth,height:innerHeight},i=t.map(({x:o,y:s,width:l,height:p})=>({x:o-gt,y:s,width:l+2*gt,height:p+gt}));return mr(r,i,{width:e,height:n},{width:Bi,height:Mr})}function kr(t){let e=t?[]:ye(".main-board").map(n=>({...n,height:innerHeight}));return[...ye(`${gr}, cg-board`),...e]}var $i=t=>cn([...kr(t),...ye(`main > *, ${yr}`)],Ee,un);function Qi(t){let e=kr(t),n=document.documentElement.clientWidth-Ge,r=[0,n].map(i=>({x:i,y:0,width:Ge,height:Ge}));return cn([...e,...ye(yr)],Ee,br)??cn([...e,...r],Ee-Ge,sn)??{x:n+Ge-Ee,y:innerHeight-sn,width:Ee,height:sn}}var Sr=`/** Embedded SVGs for all chess pieces */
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
`;var be,I,pn,xr,_t=0,Cr=[],L=S,Ir=L.__b,vr=L.__r,Lr=L.diffed,Ar=L.__c,Nr=L.unmount,Tr=L.__;function $e(t,e){L.__h&&L.__h(I,t,_t||e),_t=0;var n=I.__H||(I.__H={__:[],__h:[]});return t>=n.__.length&&n.__.push({}),n.__[t]}function D(t){return _t=1,Yi(Pr,t)}function Yi(t,e,n){var r=$e(be++,2);if(r.t=t,!r.__c&&(r.__=[n?n(e):Pr(void 0,e),function(l){var p=r.__N?r.__N[0]:r.__[0],c=r.t(p,l);p!==c&&(r.__N=[c,r.__[1]],r.__c.setState({}))}],r.__c=I,!I.__f)){var i=function(l,p,c){if(!r.__c.__H)return!0;var d=!1,m=r.__c.props!==l;if(r.__c.__H.__.some(function(h){if(h.__N){d=!0;var g=h.__[0];h.__=h.__N,h.__N=void 0,g!==h.__[0]&&(m=!0)}}),o){var u=o.call(this,l,p,c);return d?u||m:u}return!d||m};I.__f=!0;var o=I.shouldComponentUpdate,s=I.componentWillUpdate;I.componentWillUpdate=function(l,p,c){if(this.__e){var d=o;o=void 0,i(l,p,c),o=d}s&&s.call(this,l,p,c)},I.shouldComponentUpdate=i}return r.__N||r.__}function se(t,e){var n=$e(be++,3);!L.__s&&hn(n.__H,e)&&(n.__=t,n.u=e,I.__H.__h.push(n))}function Ce(t,e){var n=$e(be++,4);!L.__s&&hn(n.__H,e)&&(n.__=t,n.u=e,I.__h.push(n))}function De(t){return _t=5,qi(function(){return{current:t}},[])}function qi(t,e){var n=$e(be++,7);return hn(n.__H,e)&&(n.__=t(),n.__H=e,n.__h=t),n.__}function Dr(t){var e=$e(be++,10),n=D();return e.__=t,I.componentDidCatch||(I.componentDidCatch=function(r,i){e.__&&e.__(r,i),n[1](r)}),[n[0],function(){n[1](void 0)}]}function Ji(){for(var t;t=Cr.shift();){var e=t.__H;if(t.__P&&e)try{e.__h.some(Mt),e.__h.some(dn),e.__h=[]}catch(n){e.__h=[],L.__e(n,t.__v)}}}L.__b=function(t){I=null,Ir&&Ir(t)},L.__=function(t,e){t&&e.__k&&e.__k.__m&&(t.__m=e.__k.__m),Tr&&Tr(t,e)},L.__r=function(t){vr&&vr(t),be=0;var e=(I=t.__c).__H;e&&(pn===I?(e.__h=[],I.__h=[],e.__.some(function(n){n.__N&&(n.__=n.__N),n.u=n.__N=void 0})):(e.__h.some(Mt),e.__h.some(dn),e.__h=[],be=0)),pn=I},L.diffed=function(t){Lr&&Lr(t);var e=t.__c;e&&e.__H&&(e.__H.__h.length&&(Cr.push(e)!==1&&xr===L.requestAnimationFrame||((xr=L.requestAnimationFrame)||Xi)(Ji)),e.__H.__.some(function(n){n.u&&(n.__H=n.u,n.u=void 0)})),pn=I=null},L.__c=function(t,e){e.some(function(n){try{n.__h.some(Mt),n.__h=n.__h.filter(function(r){return!r.__||dn(r)})}catch(r){e.some(function(i){i.__h&&(i.__h=[])}),e=[],L.__e(r,n.__v)}}),Ar&&Ar(t,e)},L.unmount=function(t){Nr&&Nr(t);var e,n=t.__c;n&&n.__H&&(n.__H.__.some(function(r){try{Mt(r)}catch(i){e=i}}),n.__H=void 0,e&&L.__e(e,n.__v))};var Er=typeof requestAnimationFrame=="function";function Xi(t){var e,n=function(){clearTimeout(r),Er&&cancelAnimationFrame(e),setTimeout(t)},r=setTimeout(n,35);Er&&(e=requestAnimationFrame(n))}function Mt(t){var e=I,n=t.__c;typeof n=="function"&&(t.__c=void 0,n()),I=e}function dn(t){var e=I;t.__c=t.__(),I=e}function hn(t,e){return!t||t.length!==e.length||e.some(function(n,r){return n!==t[r]})}function Pr(t,e){return typeof e=="function"?e(t):e}var jr=`/* The components that the pages and the panel share. The host sets --ink, --dim, --border, --band and --link. */
:root,
.panel {
  /* Each of these has one meaning, on boards, in lists and in the graph. */
  --likely: light-dark(#0b7a6e, #3fb8a9);
  --played: light-dark(#7b3fc4, #b88cf2);
  --surprise: light-dark(#b8440a, #f5934f);
}

*,
::before,
::after {
  box-sizing: border-box;
}

h1,
h2,
h3,
p,
figure,
ul,
.bars {
  margin: 0;
  padding: 0;
  list-style: none;
}

h2,
h3 {
  font-size: inherit;
}

h2,
h3,
b {
  font-weight: 600;
}

.dim {
  color: var(--dim);
}

.small {
  font-size: 0.9em;
}

.surprise {
  color: var(--surprise);
}

a,
button.link {
  padding: 0;
  border: 0;
  background: none;
  color: var(--link);

  &[aria-disabled="true"] {
    color: var(--dim);
    cursor: default;
  }
}

/* Players */
.who {
  display: flex;
  gap: 0.5em;
  align-items: center;

  h2 {
    overflow: hidden;
    color: var(--ink);
    white-space: nowrap;
    text-overflow: ellipsis;
  }
}

.disc {
  flex: none;
  width: 0.8em;
  height: 0.8em;
  border: 1px solid #888;
  border-radius: 50%;
  background: #fff;

  &.black {
    background: #111;
  }
}

:not(.dim) > .master {
  color: var(--ink);
}

.level .range {
  white-space: nowrap;
}

.traits {
  display: flex;
  flex-wrap: wrap;
  gap: 3px;
  margin-top: 3px;

  li {
    padding: 0 6px;
    border-radius: 3px;
    background: color-mix(in srgb, var(--dim) 18%, transparent);
    font-size: 0.9em;
  }
}

/* Rows of a name, a bar and a figure */
.bars {
  display: grid;
  grid-template-columns: minmax(3em, auto) 1fr auto;
  gap: 2px 0.6em;
  font-variant-numeric: tabular-nums;

  li {
    display: grid;
    grid-column: 1 / -1;
    grid-template-columns: subgrid;
    align-items: center;
  }

  b,
  .figure {
    white-space: nowrap;
  }

  .figure {
    min-width: 2.6em;
    text-align: right;
  }
}

.bar {
  display: block;
  height: 0.5em;
  overflow: hidden;
  border-radius: 0.25em;
  background: color-mix(in srgb, var(--dim) 22%, transparent);

  span {
    display: block;
    height: 100%;
    background: var(--fill, var(--dim));
  }
}

/* The odds */
p.last-move b {
  margin-right: 0.3em;
  color: var(--ink);
}

.odds {
  --fill: var(--likely);
  display: grid;
  gap: 2px 1em;
  align-content: start;
  min-height: 9.5em;

  .played {
    --fill: var(--played);
    color: var(--played);
  }
}

.with-trends {
  grid-template-columns: 1fr auto;
  align-items: end;

  > span {
    line-height: 1.2;
    text-align: right;
  }

  > :is(p, ol) {
    grid-column: 1 / -1;
  }

  .bars {
    grid-template-columns: minmax(3.6em, auto) 1fr auto 4em;
  }
}

.trend {
  justify-self: end;
  width: 48px;
  overflow: visible;
  fill: none;
  stroke: var(--fill);
  stroke-width: 1.5;
  stroke-linejoin: round;
}

.key span {
  margin-right: 0.6em;
  white-space: nowrap;

  &::before {
    content: "";
    display: inline-block;
    width: 1.2em;
    height: 0.8em;
    margin-right: 0.3em;
    background: var(--likely);
    clip-path: polygon(0 30%, 55% 30%, 55% 0, 100% 50%, 55% 100%, 55% 70%, 0 70%);
  }

  &.played::before {
    background: var(--played);
  }
}

.lens {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  gap: 0.4em 0.8em;
  white-space: nowrap;

  label {
    display: flex;
    gap: 0.5em;
    align-items: center;
  }

  b {
    min-width: 2.5em;
  }

  input,
  select {
    flex: 1;
    min-width: 0;
  }

  input {
    margin: 0;
    accent-color: #888;
  }

  .chosen input {
    accent-color: var(--likely);
  }

  .ask {
    grid-column: 1 / -1;
  }
}

/* Boards */
.arrows {
  position: absolute;
  inset: 0;
  z-index: 2;
  width: 100%;
  height: 100%;
  pointer-events: none;
}

.small-board.cg-wrap {
  position: relative;
  display: grid;
  grid-template: repeat(8, 1fr) / repeat(8, 1fr);
  aspect-ratio: 1;
  overflow: hidden;
  border-radius: 3px;
  background: repeating-conic-gradient(#b58863 0 25%, #f0d9b5 0 50%) 0 0 / 25% 25%;

  piece {
    position: static;
    width: auto;
    height: auto;
    background-size: cover;
    will-change: auto;
  }

  .moved {
    background: #9bc70069;
  }
}

/* The surprise graph */
.surprises {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 4px;
}

.graph {
  --half: 2.4em;
  display: grid;
  grid-template: var(--half) var(--half) auto / 28px minmax(0, 1fr);
  color: var(--dim);
}

.scale {
  position: relative;
  display: flex;
  grid-column: 1;
  flex-direction: column;

  span {
    position: absolute;
    right: 4px;
    font-size: 10px;
    line-height: 10px;
    white-space: nowrap;
  }

  &.white :last-child {
    bottom: calc(var(--line) - 5px);
  }

  &.black :first-child {
    bottom: 0;
  }

  &.black :last-child {
    top: calc(var(--line) - 5px);
  }
}

.track {
  position: relative;
  display: grid;
  grid-area: 1 / 2 / 4;
  grid-template: var(--half) var(--half) / repeat(var(--moves), minmax(12px, 1fr));
  grid-auto-flow: column;
  padding-bottom: 13px;
  overflow: auto hidden;
  background: linear-gradient(var(--band) 0 0) top / 100% calc(2 * var(--half)) no-repeat;
  scrollbar-width: thin;
}

.cell {
  --towards: to bottom;
  position: relative;
  display: flex;
  background-image: linear-gradient(
    var(--towards),
    transparent var(--line),
    var(--border) 0 calc(var(--line) + 1px),
    transparent 0
  );
  cursor: pointer;

  &:nth-child(odd) {
    --towards: to top;
    align-items: end;
    box-shadow: inset 0 -1px var(--dim);
  }

  &:hover,
  &.current {
    background-color: color-mix(in srgb, var(--dim) 35%, transparent);
  }

  &[data-number]::after {
    content: attr(data-number);
    position: absolute;
    inset: 100% 0 auto;
    font-size: 10px;
    text-align: center;
    white-space: nowrap;
  }

  span {
    flex: 1;
    margin-inline: 15%;
    background: var(--dim);
  }

  .peak {
    background: var(--surprise);
  }
}

.peaks {
  display: flex;
  flex-wrap: wrap;
  gap: 4px;

  button {
    padding: 2px 7px;
    border: 0;
    border-radius: 1em;
    background: color-mix(in srgb, var(--surprise) 13%, transparent);
    font-size: 0.9em;
  }
}

/* A player's card */
.summary {
  display: grid;
  gap: 0.6em;
  align-content: start;

  h2 {
    color: var(--ink);
    font-size: 1.25em;
    font-weight: 400;
  }
}

.habits {
  display: grid;
  gap: 14px;

  > li {
    display: flex;
    flex-direction: column;
    gap: 0.4em;
  }

  h3 {
    color: var(--ink);
  }
}

.counts li:first-child {
  --fill: var(--played);
}

.counts li:last-child {
  --fill: var(--likely);
}

.examples {
  display: grid;
  gap: 10px;
  margin-top: auto;

  figcaption {
    min-height: 2.9em;
    margin-top: 4px;
  }
}
`;function Rr(){let[t,e]=D();return se(()=>{let n=()=>{Hn().then(e)};return chrome.storage.onChanged.addListener(n),n(),()=>chrome.storage.onChanged.removeListener(n)},[]),t}var Pe=["white","black"],H=[800,1100,1400,1700,2e3,2300,2600];var eo=(t,e)=>{let n="";if(K(e))e.role!=="pawn"&&(n=ne(e.role).toUpperCase()),n+="@"+F(e.to);else{let r=t.board.getRole(e.from);if(!r)return"--";if(r==="king"&&(t.board[t.turn].has(e.to)||Math.abs(e.to-e.from)===2))n=e.to>e.from?"O-O":"O-O-O";else{let i=t.board.occupied.has(e.to)||r==="pawn"&&U(e.from)!==U(e.to);if(r!=="pawn"){n=ne(r).toUpperCase();let o;if(r==="king"?o=Oe(e.to).intersect(t.board.king):r==="queen"?o=dt(e.to,t.board.occupied).intersect(t.board.queen):r==="rook"?o=me(e.to,t.board.occupied).intersect(t.board.rook):r==="bishop"?o=he(e.to,t.board.occupied).intersect(t.board.bishop):o=He(e.to).intersect(t.board.knight),o=o.intersect(t.board[t.turn]).without(e.from),o.nonEmpty()){let s=t.ctx();for(let l of o)t.dests(l,s).has(e.to)||(o=o.without(l));if(o.nonEmpty()){let l=!1,p=o.intersects(f.fromRank($(e.from)));o.intersects(f.fromFile(U(e.from)))?l=!0:p=!0,p&&(n+=ke[U(e.from)]),l&&(n+=st[$(e.from)])}}}else i&&(n=ke[U(e.from)]);i&&(n+="x"),n+=F(e.to),e.promotion&&(n+="="+ne(e.promotion).toUpperCase())}}return n},to=(t,e)=>{var n;let r=eo(t,e);return t.play(e),!((n=t.outcome())===null||n===void 0)&&n.winner?r+"#":t.isCheck()?r+"+":r};var zr=(t,e)=>to(t.clone(),e);var q=class extends Error{constructor(n,r){super(r);this.code=n}code},Ur=t=>({code:t instanceof q?t.code:"failed",message:t instanceof Error?t.message:String(t)});var no=2e3,ro={pending:1e3,unreachable:3e3,held_back:5e3,owner_unknown:5e3,unavailable:1e4,too_many:3e4};function V(t,e,{every:n,after:r=0}={}){let[i,o]=D({});return se(()=>{if(t===null)return;let[s,l]=[0,0];async function p(){clearTimeout(l);let c=++s,d=await e().then(u=>({value:u}),u=>({trouble:Ur(u)}));if(c!==s||t===null)return;o({...d,key:t});let m=(d.trouble&&ro[d.trouble.code])??n;m&&(l=setTimeout(p,m))}return l=setTimeout(p,r),n&&document.addEventListener("visibilitychange",p),()=>{s++,clearTimeout(l),document.removeEventListener("visibilitychange",p),o({})}},[t]),i.key===t?i:{}}function mn(t,e){let n=V(t,e,{every:no}),{access:r,held_back:i}=n.value??{};return r==="nothing"?{trouble:{code:"held_back",message:i??""}}:n}function Or(t,e,n){let r=mn(t,e),i=V(r.value?`${t} ${r.value.access}`:null,async()=>{let o=await n();if(o.access!==r.value?.access)throw new q("pending","One moment\u2026");return o});return r.value?i:{trouble:r.trouble}}var je=({last:t})=>t!==null&&t.p<.05,Me=t=>t%2?"black":"white",wt=(t,{first:e,plies:n})=>[...t.slice(0,e),...n];function kt(t,e){let n=t.findIndex(({last:r},i)=>i>0&&r?.uci!==e[i-1]);return n<0?t.length:n}var St=(t,e,n)=>t[Me(e)===n?e-1:e]?.mover??void 0,Hr=45e3;var ae=t=>t.charAt(0).toUpperCase()+t.slice(1),Qe=(t,e)=>`${t.toLocaleString("en")} ${e}${t===1?"":"s"}`;function B(t){return t<.001?"<0.1%":t>.99&&t<1?">99%":`${(100*t).toFixed(t<.0095?1:0)}%`}var le=(t,e)=>`${Math.ceil(t/2)}${t%2?".":"\u2026"}\xA0${e}`,xt=t=>t.split(/,\s*/).reverse().join(" "),fn=t=>t.name!=="?"&&!t.ai_level;function Br(t){return t.ai_level?`Lichess AI level ${t.ai_level}`:fn(t)?xt(t.name):"Anonymous"}var It=t=>t?.sureness==="a fair guess"||t?.sureness==="likely",vt=({sureness:t,confidence:e})=>`${ae(t)}: ${B(e)} of such matches hold up.`;var gn=5,io=150;function Zr({position:t,played:e,lens:n,ownRating:r,askMaster:i}){let{ply:o,fen:s,by_rating:l}=t,p=t.likely.length?n.master:void 0,c=V(p?`${p} ${o} ${s}`:null,()=>i(p??"",o),{after:io});if(!t.likely.length)return{title:"No legal moves",moves:[]};let d=p?c.value?.odds:n.rating?so(t,n.rating):t.odds,m=n.rating??r,u=ae(Me(o));return{title:`${p??(m?`${u} at ${m}`:`People with ${u}`)} would play`,moves:ao(d??{},e).map(([h,g])=>({uci:h,p:g,san:oo(s,h),byRating:l[h]})),played:e,pending:d?void 0:c.trouble?.message??"Thinking\u2026"}}function yn(t){let e=H.map(n=>Math.abs(n-t));return e.indexOf(Math.min(...e))}function oo(t,e){let n=Wn(e);return n?zr(Ne.fromSetup(ve(t).unwrap()).unwrap(),n):e}function so({by_rating:t},e){let n=yn(e);return Object.fromEntries(Object.entries(t).map(([r,i])=>[r,i[n]??0]))}function ao(t,e){let n=Object.entries(t).sort(([,i],[,o])=>o-i),r=n.slice(gn).find(([i])=>i===e);return r?[...n.slice(0,gn-1),r]:n.slice(0,gn)}var lo=0;function a(t,e,n,r,i,o){e||(e={});var s,l,p=e;if("ref"in p)for(l in p={},e)l=="ref"?s=e[l]:p[l]=e[l];var c={type:t,props:p,key:n,ref:s,__k:null,__:null,__b:0,__e:null,__c:null,constructor:void 0,__v:--lo,__i:-1,__u:0,__source:i,__self:o};if(typeof t=="function"&&(s=t.defaultProps))for(l in s)p[l]===void 0&&(p[l]=s[l]);return S.vnode&&S.vnode(c),c}var co=/^(Mikhail Tal|Tigran Petrosian|Judit Polgar|.* (Carlsen|Fischer|Kasparov|Karpov|Capablanca|Morphy))$/;function Lt({lens:t,setLens:e,ownRating:n,masters:r=[]}){let i=r.map(({name:l})=>l).sort((l,p)=>l.localeCompare(p,"en")),o=l=>i.filter(p=>co.test(p)===l).map(p=>a("option",{children:p},p)),s=t.rating??n;return a("div",{class:"lens",children:[a("label",{class:t.rating?"chosen":void 0,children:["Rating ",a("b",{children:s??"unknown"}),a("input",{type:"range",min:H[0],max:H.at(-1),step:H[1]-H[0],value:H[yn(s??1500)],onInput:l=>e({rating:l.currentTarget.valueAsNumber})})]}),a("button",{type:"button",class:"link","aria-disabled":!t.rating&&!t.master,onClick:()=>e({}),children:"Reset"}),a("label",{class:"ask",children:["What would",a("select",{value:t.master??"",onChange:l=>e({master:l.currentTarget.value||void 0}),children:[a("option",{value:"",children:"a master"}),a("optgroup",{label:"Well known",children:o(!0)}),a("optgroup",{label:"Others",children:o(!1)})]}),"play?"]})]})}var uo=t=>`${100*Math.min(Math.max(t,0),1)}%`,Fe=({to:t})=>a("span",{class:"bar","aria-hidden":"true",children:a("span",{style:{width:uo(t)}})}),Gr=({colour:t})=>a("span",{class:`disc ${t}`,role:"img","aria-label":t}),At=({level:t})=>a("p",{class:"level",children:["Moves suggest a rating of ",a("b",{children:t.rating})," ",a("span",{class:"range dim small",children:["(",t.low,"\u2013",t.high,")"]})]});var po=3;function Ye({colour:t,player:e,href:n,side:r,names:i}){let o=e?[e.title,Br(e)].filter(Boolean).join(" "):ae(t),[s,...l]=r?.style.masters.map(c=>c.name)??i??[],p=r?.style.sureness==="too early to tell";return a("section",{class:`player ${t}`,children:[a("div",{class:"who",children:[a(Gr,{colour:t}),a("h2",{children:n?a("a",{href:n,children:o}):o}),a("span",{class:"dim",children:e?.rating})]}),s?a("p",{class:p?"match dim":"match",children:[It(r?.style)?"Plays like ":"Closest to ",a("b",{class:"master",children:s}),a("span",{class:"others dim small",children:[", then ",l.join(" and ")]})]}):a("p",{class:"dim",children:i===null?"Held back for now.":"Too early to tell. A match comes after a few moves."}),r&&a(N,{children:[a("p",{class:"sureness dim small",children:vt(r.style)}),a(At,{level:r.level}),r.traits.length>0&&a(bn,{traits:r.traits})]})]})}function bn({traits:t}){return t.length?a("ul",{class:"traits",children:t.slice(0,po).map(e=>a("li",{title:`${e.label}: ${e.text}`,children:e.brief},e.label))}):a("p",{class:"dim small",children:"No habit stands out from chance yet."})}var Nt={code:"outdated",message:"The extension was updated or turned off. Reload the page."},Tt=()=>!chrome.runtime?.id;async function P(t,...e){let n;try{n=await chrome.runtime.sendMessage({name:t,args:e})}catch{if(Tt())throw new q(Nt.code,Nt.message)}if(!n)throw new q("unavailable","The browser interrupted the request.");if("trouble"in n)throw new q(n.trouble.code,n.trouble.message);return n.value}var ho=1e4,mo=2e3,Et={first:250,most:1e4};function Wr(t,e,n){let[r,i]=D({});return se(()=>{if(t===null)return;let o=fo({type:"follow",id:e,claims:n},s=>i({...s,key:t}));return()=>{o(),i({})}},[t]),r.key===t?r:{}}function fo(t,e){let n,r,[i,o,s,l]=[0,Et.first,0,0];function p(y={}){clearTimeout(l),r=void 0,e(y)}function c(){if(Tt())return p({trouble:Nt});n=chrome.runtime.connect(),i=Date.now(),n.onMessage.addListener(d),n.onDisconnect.addListener(m),n.postMessage(t)}function d(y){i=Date.now(),y.type==="game"?(clearTimeout(l),o=Et.first,r={...y,plies:wt(r?.plies??[],y)},e({value:r})):y.type==="waiting"?p({trouble:y}):y.type==="closed"?r&&p():y.type==="trouble"&&(p({trouble:y.trouble}),h())}function m(){chrome.runtime?.lastError,r&&o===Et.first&&(l=setTimeout(p,mo)),h()}function u(){clearTimeout(s),Tt()||n?.disconnect(),n=void 0}function h(){u(),s=setTimeout(c,o),o=Math.min(2*o,Et.most)}let g=setInterval(()=>{if(n){if(Date.now()-i>Hr)return d({type:"trouble",trouble:{code:"unreachable",message:"The server has gone silent. Trying again\u2026"}});try{n.postMessage({type:"ping"})}catch{m()}}},ho);return c(),()=>{clearInterval(g),clearTimeout(l),u()}}var go=50;function Ct(t,e,n,r=[]){let{moves:i,...o}=e,s=t===null?null:`${t} ${JSON.stringify(o)}`,l=De({scope:s,plies:r});l.current.scope!==s&&(l.current={scope:s,plies:r});let p=l.current,c=p.plies.slice(0,kt(p.plies,i)),{trouble:d}=V(s===null||c.length>i.length?null:`${s} ${i}`,async()=>{p.plies=wt(c,await P("line",{...e,first:c.length},n))},{after:go});return{plies:c,trouble:d}}var yo=.04,[bo,Mo]=["#0b7a6e","#7b3fc4"];function Vr(t,e){let n=e==="white"?t:63-t;return[n%8,7-Math.floor(n/8)]}var $r=(t,e)=>[t.slice(0,2),t.slice(2,4)].map(n=>Vr(te(n)??0,e));function Mn({moves:t,played:e,orientation:n}){let r=t.filter(({uci:i,p:o})=>o>=yo||i===e);return a("svg",{class:"arrows",viewBox:"-0.5 -0.5 8 8",preserveAspectRatio:"none","aria-hidden":"true",children:r.map(({uci:i,p:o})=>{let[[s,l]=[0,0],[p,c]=[0,0]]=$r(i,n),[d,m]=[Math.hypot(p-s,c-l),Math.atan2(c-l,p-s)*180/Math.PI],u=.03+.1*Math.sqrt(o),[h,g]=[.1+1.6*u,d-.06],y=g-1.5*h;return a("path",{"data-move":i,d:`M0.1 ${-u}H${y}V${-h}L${g} 0L${y} ${h}V${u}H0.1Z`,transform:`translate(${s} ${l}) rotate(${m})`,fill:i===e?Mo:bo,opacity:.55+.3*Math.sqrt(o)},i)})})}function Dt({fen:t,lastMove:e,...n}){let r=([i,o])=>({gridArea:`${o+1} / ${i+1}`});return a("div",{class:"small-board cg-wrap",role:"img","aria-label":"A small board with this position","data-fen":t,children:[e&&$r(e,n.orientation).map(i=>a("span",{class:"moved",style:r(i)},`${i}`)),[...ve(t).unwrap().board].map(([i,{color:o,role:s}])=>Zt("piece",{key:i,class:`${o} ${s}`,style:r(Vr(i,n.orientation))})),a(Mn,{...n})]})}function Qr({position:t}){let{ply:e,last:n}=t;if(!n)return a("p",{class:"last-move",children:"The starting position"});let r=["1st choice","2nd choice","3rd choice"][n.rank-1]??`choice no. ${n.rank}`;return a("p",{class:"last-move",children:["After ",a("b",{children:le(e,n.san)})," ",a("span",{class:je(t)?"surprise":"dim",children:[B(n.p)," play it, ",je(t)?"a surprise":r]})]})}function Fr({title:t,moves:e,played:n,pending:r,trends:i}){return a("div",{class:i?"odds with-trends":"odds",children:[a("h3",{children:t}),i&&e.length>0&&a("span",{class:"dim small",children:["By rating,",a("br",{}),H[0],"\u2013",H.at(-1)]}),r&&a("p",{class:"dim",children:r}),a("ol",{class:"bars",children:e.map(({uci:o,san:s,p:l,byRating:p})=>a("li",{class:o===n?"played":void 0,children:[a("b",{children:s}),a(Fe,{to:l}),a("span",{class:"figure",children:B(l)}),i&&a(_o,{probs:p??[]})]},o))})]})}function _o({probs:t}){let e=Math.max(...t,.01);return a("svg",{class:"trend",viewBox:"0 0 48 15",role:"img",children:[a("title",{children:t.map((n,r)=>`${H[r]}: ${B(n)}`).join(`
`)}),a("polyline",{points:t.map((n,r)=>`${r*8},${14-13*n/e}`).join(" ")})]})}var Yr=({played:t})=>a("p",{class:"key dim small",children:[a("span",{class:"likely",children:"Likely, not best: wider is likelier"})," ",t&&a("span",{class:"played",children:"Played"})]});var kn=10,wo=3,ko=20,qr=t=>`${100*Math.min(Math.max(t,.3),kn)/kn}%`,wn=({ply:t,last:e})=>e?`${le(t,e.san)}: ${B(e.p)}`:"The start";function Jr({plies:t,ply:e,choose:n}){let r=t.length-1,i=De(null);Ce(()=>{let[c,d]=[i.current,i.current?.querySelector(".current")];if(!c||!d)return;let m=d.offsetLeft-c.scrollLeft;(m<0||m+d.offsetWidth>c.clientWidth)&&(c.scrollLeft=d.offsetLeft-c.clientWidth/2)},[e]);function o(c){let[d,m]=[e-1,e+1],u={ArrowLeft:d,ArrowDown:d,ArrowRight:m,ArrowUp:m,Home:0,End:r}[c.key];u!==void 0&&(c.preventDefault(),n(Math.min(Math.max(u,0),r)))}function s({target:c}){let d=c.closest("[data-ply]");d&&n(Number(d.dataset.ply))}let l=t.filter(je).sort((c,d)=>(c.last?.p??0)-(d.last?.p??0)).slice(0,wo).sort((c,d)=>c.ply-d.ply),p={"--moves":Math.max(Math.ceil(r/2),ko),"--line":qr(-Math.log2(.05))};return a("div",{class:"surprises",children:[a("p",{class:"dim small",children:["How few would play each move: White up, Black down. Under ",B(.05)," is a"," ",a("span",{class:"surprise",children:"surprise"}),"."]}),a("div",{class:"graph",style:p,children:[["white","black"].map(c=>a("div",{class:`scale ${c}`,"aria-hidden":"true",children:[a("span",{children:B(2**-kn).replace("<","")}),a("span",{children:B(.05)})]},c)),a("div",{ref:i,class:"track",role:"slider",tabIndex:0,"aria-label":"Surprise of each move","aria-valuemin":0,"aria-valuemax":r,"aria-valuenow":e,"aria-valuetext":t[e]&&wn(t[e]),onKeyDown:o,onClick:s,children:t.slice(1).map(c=>a("div",{class:c.ply===e?"cell current":"cell","data-ply":c.ply,"data-number":c.ply%10?void 0:c.ply/2,title:wn(c),children:a("span",{class:je(c)?"peak":void 0,style:{height:qr(c.last?.surprise??0)}})},c.ply))})]}),a("div",{class:"peaks",children:l.map(c=>a("button",{type:"button",class:"surprise",onClick:()=>n(c.ply),children:wn(c)},c.ply))})]})}function Pt(t){let[e,n]=D();return Ce(()=>{t!==void 0&&n(void 0)},[t]),{pinned:e,pin:n}}function jt({plies:t,board:e,onBoard:n,whereabouts:r,settings:i,pinned:o,pin:s,children:l,...p}){let{position:c}=p,d=Zr(p),m={moves:d.moves,played:d.played,orientation:e?.orientation??"white"},u=n!==void 0&&n>=t.length&&o===void 0,h=e&&i.arrows&&(c.ply===n||u);return a(N,{children:[a("div",{class:"position","aria-busy":u,children:[a(Qr,{position:c}),a("div",{class:"prospects",children:[!h&&a(Dt,{fen:c.fen,lastMove:c.last?.uci,...m}),a(Fr,{...d})]}),h&&!u&&!e.moving&&a(So,{...m}),a(Yr,{played:d.played}),a("div",{class:"row small",children:[o!==void 0&&c.ply!==n?a("button",{type:"button",class:"link",onClick:()=>s(void 0),children:"Follow the board"}):a("span",{class:"dim where",children:r}),a("label",{class:"dim",title:"Draw arrows on the main board when it shows this position",children:[a("input",{type:"checkbox",checked:i.arrows,onChange:()=>we({arrows:!i.arrows})}),"Arrows"]})]}),l]}),a(Jr,{plies:t,ply:c.ply,choose:s})]})}function So(t){let[e]=D(()=>Object.assign(document.createElement("div"),{id:"plyprint-arrows"}));return Ce(()=>ot(a(Mn,{...t}),e)),Ce(()=>{let n=()=>e.isConnected||Jn()?.append(e),r=new MutationObserver(n);return r.observe(document.body,{subtree:!0,childList:!0}),n(),()=>{r.disconnect(),e.remove()}},[]),null}function Rt(t,e){se(()=>{t!==void 0&&e(t)},[t])}var Sn=t=>a("button",{type:"button",...t,onClick:()=>P("openOptions")}),Z=({message:t,signIn:e})=>a("p",{class:"notice",role:"status",children:[t," ",e&&a(Sn,{class:"link",children:"Go to sign-in"})]}),ce=({part:t})=>a(Z,{message:`plyprint could not read ${t} on this page. Lichess may have changed it.`});function ue({trouble:t,otherwise:e}){let r=t?.code==="owner_unknown"?"Log in to Lichess, or say on your plyprint server\u2019s home page who you are.":t?.message;return a(Z,{message:r??e,signIn:t?.code==="sign_in"})}function Xr({id:t,seated:e,...n}){let{claims:r,settings:i,shown:o,setCleared:s}=n,l=o||e?`${de(i)} ${JSON.stringify(r)}`:null,{value:p,trouble:c}=Wr(l,t,r),[d,m]=D({}),u=g=>g?.toLowerCase()===r.viewer?.toLowerCase(),h=p&&!p.game.finished&&(r.playing||Pe.some(g=>u(p.game[g].name)));return Rt(p&&p.access==="everything"&&!h,s),o?p?p.access!=="everything"?a(Io,{...n,view:p}):a(xo,{...n,view:p,plays:!!h,lens:d,setLens:m}):a(ue,{trouble:c,otherwise:"Connecting\u2026"}):null}function xo({view:{game:t,plies:e},board:n,line:r,claims:i,settings:o,plays:s,lens:l,setLens:p}){let c=e.length-1,d=r&&"moves"in r?r:void 0,m=d&&kt(e,d.moves)<=d.moves.length,u=m&&t.finished?d:void 0,h={white_rating:t.white.rating,black_rating:t.black.rating},g=Ct(u?t.id:null,{moves:u?.moves??[],site:"lichess",...h},i,e),y=u?g.plies:e,w=De(/^#\d+$/.test(location.hash)?Number(location.hash.slice(1)):void 0),b=d?m&&!u?void 0:d.moves.length:n?Kn(n,e,t.finished,w.current??c):void 0;w.current=b??(t.finished?w.current:void 0);let v=Pt(b===void 0?void 0:`${b} ${u?.moves}`),A=V(t.finished?"masters":null,()=>P("masters")).value?.masters,x=Math.min(v.pinned??w.current??c,y.length-1),R=y[x];if(!R)return null;let G=t[Me(x)].rating,J=R===e[x],_e=Pe.map(z=>a(Ye,{colour:z,player:t[z],side:St(e,t.finished?c:x,z)},z)),O=t.finished?"The board has left the game":t.source==="replay"?"A replay":"Three half-moves behind";return a(N,{children:[r&&"unreadable"in r?a(ce,{part:r.unreadable}):!n&&a(ce,{part:"the board"}),!t.finished&&_e,g.trouble?a(ue,{trouble:g.trouble,otherwise:""}):a(jt,{plies:y,position:R,lens:l,ownRating:G,board:n,settings:o,...v,played:J?e[x+1]?.last?.uci:void 0,askMaster:z=>u?P("masterAfter",u.moves.slice(0,x),z,i):P("masterMoves",t.id,z,x,i),onBoard:s?void 0:b,whereabouts:u?"A variation":b===void 0?O:"The position on the board",children:t.finished&&a(Lt,{lens:l,setLens:p,ownRating:G,masters:A})}),t.finished&&_e]})}function Io({view:t,...e}){let{game:n,masters:r,you:i,board:o,ply:s}=t,l=t.access==="masters"&&n.speed!=="correspondence"&&!e.settings.session;return a(N,{children:[Pe.map(p=>r[p]&&a(Ye,{colour:p,player:n[p],names:r[p]},p)),i&&fn(n[i])&&a(vo,{...e,name:n[i].name}),s&&o?.san?a("p",{class:"dim",children:["Up to ",le(s,o.san),", renewed every five moves"]}):null,a(Z,{message:t.held_back??"",signIn:l})]})}function vo({name:t,claims:e,settings:n}){let{value:r,trouble:i}=V(`${de(n)} ${t}`,()=>P("card",t,e));return i?.code==="sign_in"?a(Z,{message:"Your traits from earlier games need a sign-in.",signIn:!0}):r?r.traits&&a("div",{class:"past",children:[a("h3",{children:["From ",Qe(r.games,"earlier game")]}),a(bn,{traits:r.traits})]}):a(ue,{trouble:i,otherwise:"Reading your earlier games\u2026"})}var[Lo,Ao]=[2600,1700];function Kr({broadcast:t,line:e,board:n,claims:r,settings:i,shown:o,setCleared:s}){let[l,p]=D({}),c=t?Lo:Ao,d=l.rating??c,m=e&&"moves"in e?e:void 0,u=m?.moves??[],h=o?`${de(i)} ${r.viewer}`:null,g=mn(h,()=>P("access",r)),y=g.value?.access==="everything";Rt(y||(g.value||g.trouble?.code==="held_back"?!1:void 0),s);let w={moves:u,white_rating:d,black_rating:d,site:t?"otb":"lichess"},{plies:k,trouble:b}=Ct(y&&m?h:null,w,r),v=V(y?"masters":null,()=>P("masters")).value?.masters,A=Pt(`${u}`);if(!o)return null;if(e&&"unsupported"in e)return a(Z,{message:e.unsupported});if(e&&"unreadable"in e)return a(ce,{part:e.unreadable});if(g.value&&!y)return a(Z,{message:g.value.held_back??""});let x=k[Math.min(A.pinned??u.length,k.length-1)];if(!y||b||!x)return a(ue,{trouble:g.trouble??b,otherwise:"Reading the moves\u2026"});let R=Pe.map(G=>a(Ye,{colour:G,side:St(k,x.ply,G)},G));return a(N,{children:[!n&&a(ce,{part:"the board"}),t&&R,a(jt,{plies:k,position:x,board:n,settings:i,...A,played:u[x.ply]??m?.next,lens:{master:l.master},askMaster:(G,J)=>P("masterAfter",u.slice(0,J),G,r),ownRating:d,onBoard:u.length,whereabouts:"The position on the board",children:a(Lt,{lens:l,setLens:p,ownRating:c,masters:v})}),!t&&R]})}function ei({card:{player:t,games:e,masters:n,profile:r}}){let[i,...o]=n;return a("div",{class:"summary",children:[a("p",{class:"dim small",children:["From ",Qe(e,"game"),r&&` and ${Qe(r.moves,"move")}`]}),a("h2",{children:[xt(t)," ",It(r?.style)?"plays most like":"is closest to"," ",a("b",{class:"master",children:i})]}),r?a(N,{children:[a("ol",{class:"bars nearest",children:r.style.masters.map(({name:s,similarity:l})=>a("li",{children:[a("span",{children:s}),a(Fe,{to:l}),a("span",{class:"figure",children:l.toFixed(2)})]},s))}),a("p",{class:"dim small",children:["Likeness of style, up to 1, with strength taken out. ",vt(r.style)]}),a(At,{level:r.level}),r.try_next&&a("p",{class:"advice",children:[a("b",{children:"One thing to try next."})," ",ae(r.try_next)]})]}):a("p",{class:"dim",children:["then ",o.join(" and ")]})]})}function ti({traits:t,examples:e}){return t.length?a("ul",{class:"habits",children:t.map(n=>a("li",{children:[a("h3",{children:n.label}),a("p",{children:ae(n.text)}),"examples"in n&&a(N,{children:[a(No,{...n}),a("div",{class:"examples",children:n.examples.slice(0,e).map(To)})]})]},n.label))}):a("p",{class:"dim",children:"No habit stands out from chance in these games."})}function No({observed:t,expected:e}){let n=Math.max(t,e);return a("ul",{class:"bars counts small",children:Object.entries({Counted:t,Expected:e}).map(([r,i])=>a("li",{children:[a("span",{class:"dim",children:r}),a(Fe,{to:i/n}),a("span",{class:"figure",children:Number(i.toFixed(n<30?1:0))})]},r))})}function To({fen:t,uci:e,san:n,ply:r,p:i,opponent:o,url:s}){let l=le(r+1,n),p=Te(s)?`${s}#${r+1}`:s;return a("figure",{children:[a(Dt,{fen:t,moves:[{uci:e,p:1}],played:e,orientation:Me(r)}),a("figcaption",{class:"dim small",children:[s.startsWith("https://")?a("a",{href:p,rel:"noreferrer",children:l}):a("b",{children:l}),o!=="?"&&` against ${xt(o)}`,"; ",B(i)," would play it"]})]})}var Eo=3;function ni({name:t,claims:e,settings:n,shown:r}){let{value:i,trouble:o}=Or(r?`${de(n)} ${e.viewer}`:null,()=>P("access",{...e,player:t}),()=>P("card",t,e));if(!i)return a(ue,{trouble:o,otherwise:`Reading ${t}\u2019s recent games\u2026`});let s=i.profile?.traits??i.traits;return a("div",{class:"card",children:[a("div",{children:[a(ei,{card:i}),i.profile&&a("a",{href:`${n.server}/players/${encodeURIComponent(t)}`,target:"_blank",rel:"noreferrer",children:"Full profile, with the map of masters"})]}),s&&a(ti,{traits:s.slice(0,Eo),examples:1}),i.held_back&&a(Z,{message:i.held_back,signIn:!i.traits&&!n.session})]})}var ri=`/* The panel's box. Colours are Lichess's own variables, with its defaults behind them. --room comes from place.ts. */
.panel {
  --box: var(--c-bg-box, light-dark(#fff, #262421));
  --band: var(--c-bg-zebra, light-dark(#f7f6f5, #33312e));
  --dim: light-dark(#6e6e6e, #999);
  --ink: light-dark(#1f1f1f, #e3e3e3);
  --border: var(--c-border, light-dark(#d9d9d9, #404040));
  --link: var(--c-primary, light-dark(#1b78d0, #3692e7));
  display: flex;
  flex-direction: column;
  max-height: var(--room, none);
  overflow: hidden;
  border-radius: 6px;
  background: var(--box);
  box-shadow:
    0 2px 2px #00000024,
    0 1px 5px #0000001f;
  color: var(--c-font, light-dark(#4d4d4d, #bababa));
  color-scheme: dark;
  font-size: 13px;
  line-height: 1.4;
  text-align: left;
  white-space: normal;

  &.light {
    color-scheme: light;
  }

  &.enlarged {
    position: fixed;
    inset: auto 8px 8px auto;
    z-index: 110;
    width: min(340px, 100vw - 16px);
    max-height: max(50vh, min(100vh - 16px, 480px));
    box-shadow: 0 2px 16px #0008;
  }

  &.on-profile {
    border-top: 1px solid var(--border);
    border-radius: 0;
    box-shadow: none;
    font-size: 14px;
  }
}

button {
  padding: 0;
  border: 0;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}

a {
  text-decoration: none;
}

h3 {
  color: var(--dim);
  font-weight: 400;
}

:focus-visible {
  outline: 2px solid var(--link);
  outline-offset: -2px;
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
  flex: none;
  gap: 12px;
  height: 24px;
  padding-inline: 10px;
  background: var(--band);

  button:hover {
    color: var(--link);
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

/* Under the board there is width for two blocks in a row. */
.content:not([hidden]) {
  display: flex;
  flex-wrap: wrap;
  overflow: hidden auto;
  scrollbar-width: thin;
  scrollbar-color: var(--dim) transparent;

  > * {
    flex: 1 1 260px;
    min-width: 0;
    padding: 5px 10px 7px;
    box-shadow: 0 -1px var(--border);
  }
}

.notice {
  flex-basis: 100%;
  color: var(--dim);
  overflow-wrap: anywhere;

  .content > & {
    flex-basis: 100%;
  }

  .link {
    display: block;
  }
}

.row,
.row label {
  display: flex;
  gap: 4px;
  align-items: center;
  justify-content: space-between;
}

.position {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 5px;
  align-content: start;
}

[aria-busy="true"] {
  opacity: 0.5;
  transition: opacity 0s 0.3s;
}

.prospects {
  display: flex;
  gap: 10px;
  align-items: start;

  .odds {
    flex: 1;
    min-width: 0;
  }

  .small-board {
    flex: none;
    width: min(46%, 160px);
  }
}

/* A profile's card */
.content > .card {
  display: flex;
  flex-wrap: wrap;
  gap: 14px 28px;
  padding: 14px 16px 16px;

  > div {
    display: grid;
    flex: 1 1 280px;
    gap: 8px;
    align-content: start;
  }

  > :is(.habits, p) {
    flex: 2 1 440px;
  }
}

.habits {
  grid-template-columns: repeat(auto-fill, minmax(135px, 1fr));
  font-size: 13px;

  h3 {
    font-weight: 600;
  }

  .counts {
    display: none;
  }
}
`;var Do=[Sr,jr,ri].join(`
`);function ii({page:{subject:t,claims:e,light:n},visible:r,cramped:i,...o}){let s=Rr(),[l,p]=D(!1);if(!t||!s)return null;let c=t.kind==="profile"?"profileCollapsed":"gameCollapsed",d=!s[c],m={claims:e,settings:s,shown:d&&r},u=["panel",`on-${t.kind}`,n?"light":"dark",d&&i&&l&&"enlarged"];return a("section",{class:u.filter(Boolean).join(" "),"aria-label":"plyprint",lang:"en",dir:"ltr",children:[a("style",{children:Do}),a("header",{children:[a("button",{type:"button",class:"fold","aria-expanded":d,onClick:()=>we({[c]:d}),children:[a(Po,{}),"plyprint"]}),d&&i&&a("button",{type:"button",class:"link",onClick:()=>p(!l),children:l?"Less":"More"}),d&&a(Sn,{class:"dim small",children:"Options"})]}),a("div",{class:"content",hidden:!d,children:a(jo,{children:[t.kind==="game"&&a(Xr,{...m,...o,...t},t.id),t.kind==="line"&&a(Kr,{...m,...o,...t}),t.kind==="profile"&&a(ni,{...m,name:t.name},t.name),t.kind==="unreadable"&&a(ce,{part:t.part})]},s.server)})]})}var Po=()=>a("svg",{class:"logo",viewBox:"3 2 26 27","aria-hidden":"true",children:a("path",{d:"M6.5 19v-3.5a9.5 9.5 0 0 1 19 0V21M10 25c1-2.5 1.2-5 1.2-9.5a4.8 4.8 0 0 1 9.6 0c0 4.5-.1 7-.8 10M16 15.5c0 5-.2 8-1 11"})});function jo({children:t}){let[e]=Dr(n=>console.warn("plyprint:",n));return e?a(Z,{message:"plyprint could not show what the server sent. Bring both up to date, and reload the page."}):a(N,{children:t})}var Ro=3e3,zo=400,Uo=500;function Oo(){let t=Object.assign(document.createElement("div"),{id:"plyprint"}),e=t.attachShadow({mode:"open"}),n=new bt(t);er(e);let r=performance.now(),i=null,o=null,s=r,l=!1,p="",c=!1;function d(){c=!1;let g=performance.now(),y=g-r>Ro,w=on();w.subject?.kind==="unreadable"&&!y&&(w.subject=null);let k=w.subject?.kind;if(i=k==="game"||k==="line"?Xn(i):null,!rn())o=null;else if(i?.moving)s=g;else{let A=ir(i);"moves"in A?[o,s]=[A,g]:g-s>zo&&(y||"unsupported"in A)?o=A:i&&(i={...i,moving:!0})}k?k==="profile"?n.onProfile():n.besideBoard(l):t.remove();let b={page:w,board:i,line:o,cramped:n.cramped,visible:!document.hidden},v=JSON.stringify(b);v!==p&&ot(a(ii,{...b,setCleared:u}),e),p=v,h.takeRecords()}function m(){c||requestAnimationFrame(d),c=!0}function u(g){l=g,m()}let h=new MutationObserver(m);h.observe(document.documentElement,{subtree:!0,childList:!0,attributeFilter:["class","style","href","p","data-theme","data-user"]}),addEventListener("resize",m),document.addEventListener("visibilitychange",d),setInterval(d,Uo),d()}for(let t of document.querySelectorAll("#plyprint, #plyprint-arrows"))t.remove();var{viewer:oi}=on().claims;oi&&!chrome.extension.inIncognitoContext&&we({lastViewer:oi});dr()&&Oo();})();
